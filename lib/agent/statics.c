/*
 * A static field is at an offset from its class's range. A thread-static field has a slot at the
 * same place in every thread's chunks, but Mono does not say which. So the agent stores a marker in
 * the field for its own thread, finds the marker, and puts the old value back.
 */
#include "agent/statics.h"

#include <mono/metadata/attrdefs.h>
#include <mono/metadata/class.h>
#include <mono/metadata/object.h>
#include <mono/metadata/reflection.h>

#include "agent/thread.h"

/* The first chunk begins with the addresses of all chunks, each four times as large as the last. */
#define CHUNKS 8
#define CHUNK_BYTES(index) ((size_t)1024 << 2 * (index))

#define MAX_THREADS 4096

/* The offset that Mono gives to a field that is thread-static or context-static. */
#define SPECIAL_OFFSET UINT32_MAX

static struct thread_statics {
	void *const *_Atomic chunks; /* NULL if the entry is free */
	uint64_t thread;
	uintptr_t announced[CHUNKS];
} threads[MAX_THREADS];

static _Atomic size_t most_threads; /* the entries from this one on have never been used */
static THREAD_LOCAL void *const *own_chunks;

static bool is_variable(MonoClassField *field)
{
	return (mono_field_get_flags(field) & (MONO_FIELD_ATTR_STATIC | MONO_FIELD_ATTR_LITERAL)) ==
	       MONO_FIELD_ATTR_STATIC;
}

static void name_statics(MonoClass *klass, uintptr_t start)
{
	void *iterator = NULL;

	for (MonoClassField *field; (field = mono_class_get_fields(klass, &iterator));) {
		MonoType *type = is_variable(field) ? mono_field_get_type(field) : NULL;

		if (type && mono_field_get_offset(field) != SPECIAL_OFFSET &&
		    (mono_type_is_reference(type) || mono_type_is_struct(type)))
			thread_annotate(
				&(struct annotation){.kind = ANNOTATION_STATIC,
			                             .value = start + mono_field_get_offset(field),
			                             .text = mono_field_get_name(field)});
	}
}

static void add_thread(void *const *chunks, uint64_t thread)
{
	if (thread == (uintptr_t)pthread_self())
		own_chunks = chunks;
	for (size_t i = 0; i < MAX_THREADS; i++) {
		void *const *unused = NULL;
		size_t most = most_threads;

		if (!atomic_compare_exchange_strong(&threads[i].chunks, &unused, chunks))
			continue;
		threads[i].thread = thread;
		while (most <= i && !atomic_compare_exchange_weak(&most_threads, &most, i + 1))
			continue;
		return;
	}
}

void statics_add_range(const struct mlpd_root_range *range)
{
	if (!agent.live || agent.ring->cannot_snapshot)
		return;
	if (range->source == MLPD_SOURCE_STATIC && range->key)
		name_statics(mono_vtable_class((MonoVTable *)(uintptr_t)range->key),
		             (uintptr_t)range->address);
	if (range->source == MLPD_SOURCE_THREAD_STATIC && range->size == CHUNK_BYTES(0))
		add_thread((void *const *)(uintptr_t)range->address, range->key);
}

void statics_remove_range(uintptr_t start)
{
	if ((uintptr_t)own_chunks == start)
		own_chunks = NULL;
	for (size_t i = 0; i < most_threads; i++)
		if ((uintptr_t)threads[i].chunks == start)
			threads[i].chunks = NULL;
}

/* Fills in the annotation's slot. False unless exactly one slot of this thread has the marker. */
static bool find_marker(const void *marker, struct annotation *annotation)
{
	size_t found = 0;

	for (size_t index = 0; index < CHUNKS; index++) {
		void *const *chunk = own_chunks[index];

		for (size_t word = 0; chunk && word < CHUNK_BYTES(index) / sizeof(*chunk); word++) {
			if (chunk[word] != marker)
				continue;
			annotation->field.size = CHUNK_BYTES(index);
			annotation->field.offset = word * sizeof(*chunk);
			found++;
		}
	}
	return found == 1;
}

/*
 * The marker is the class's Type object, which Mono has made along with the vtable. No managed code
 * runs on this thread meanwhile, and a collection pins both objects, as they are on the stack.
 */
static void name_thread_static(MonoVTable *vtable, MonoClassField *field)
{
	MonoClass *klass = mono_vtable_class(vtable);
	void *volatile marker =
		mono_type_get_object(mono_vtable_domain(vtable), mono_class_get_type(klass));
	struct annotation annotation = {.kind = ANNOTATION_THREAD_STATIC,
	                                .field.klass = (uintptr_t)klass,
	                                .text = mono_field_get_name(field)};
	MonoObject *old = NULL;

	if (!marker)
		return;
	mono_field_static_get_value(vtable, field, (void *)&old);
	mono_field_static_set_value(vtable, field, marker);

	bool is_found = find_marker(marker, &annotation);
	mono_field_static_set_value(vtable, field, old);
	if (is_found)
		thread_annotate(&annotation);
}

void statics_name_thread_statics(MonoVTable *vtable)
{
	void *iterator = NULL;

	if (!agent.live || !agent.running || !own_chunks || own_chunks[0] != own_chunks)
		return;
	for (MonoClassField *field;
	     (field = mono_class_get_fields(mono_vtable_class(vtable), &iterator));)
		if (is_variable(field) && mono_field_get_offset(field) == SPECIAL_OFFSET &&
		    mono_type_is_reference(mono_field_get_type(field)))
			name_thread_static(vtable, field);
}

/* Mono needs the collector's lock to free a first chunk, so none is freed meanwhile. */
void statics_begin_snapshot(void)
{
	for (struct thread_statics *entry = threads; entry < threads + most_threads; entry++) {
		void *const *chunks = entry->chunks;

		for (size_t index = 1; chunks && index < CHUNKS; index++) {
			struct mlpd_root_range range = {
				(uintptr_t)chunks[index], CHUNK_BYTES(index),
				MLPD_SOURCE_THREAD_STATIC, entry->thread, "ThreadStatic Fields"};

			entry->announced[index] = (uintptr_t)range.address;
			if (range.address)
				thread_put_name(&(struct mlpd_event){.kind = MLPD_ROOT_RANGE_ADD,
				                                     .root_range = range});
		}
	}
}

void statics_end_snapshot(void)
{
	for (struct thread_statics *entry = threads; entry < threads + most_threads; entry++) {
		for (size_t index = 1; index < CHUNKS; index++) {
			if (entry->announced[index])
				thread_put_name(&(struct mlpd_event){
					.kind = MLPD_ROOT_RANGE_REMOVE,
					.root_range.address = entry->announced[index]});
			entry->announced[index] = 0;
		}
	}
}

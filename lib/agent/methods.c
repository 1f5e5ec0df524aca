/* Maintains the table of method ids and the code map from Mono's JIT events. */
#include "agent/methods.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/debug-helpers.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "agent/lines.h"
#include "agent/thread.h"
#include "runtime/method_name.h"
#include "sampler/walker.h"
#include "unwind/cfi.h"
#include "unwind/codemap.h"

#define FIRST_SLOTS 4096

_Static_assert((FIRST_SLOTS & (FIRST_SLOTS - 1)) == 0, "slots are found by a mask");
_Static_assert(ENUMS_AGREE(MONO_PROFILER_CODE_BUFFER_METHOD + 1, MLPD_HELPER_METHOD_BODY) &&
                       ENUMS_AGREE(MONO_PROFILER_CODE_BUFFER_EXCEPTION_HANDLING + 1,
                                   MLPD_HELPER_EXCEPTION_HANDLING),
               "a helper's kind is Mono's number plus 1");

struct method_table *_Atomic method_table;
_Atomic uint32_t methods_freed;
_Atomic bool methods_interpreted;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards changes to the table */
static size_t slots_used;
static _Atomic uint32_t last_id = METHOD_READY;

static size_t table_bytes(size_t slots)
{
	return sizeof(struct method_table) + slots * sizeof(struct method_slot);
}

static struct method_table *make_table(size_t slots)
{
	struct method_table *table = mmap(NULL, table_bytes(slots), PROT_READ | PROT_WRITE,
	                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (table == MAP_FAILED)
		return NULL;
	table->mask = slots - 1;
	return table;
}

static void fill(struct method_slot *slot, MonoMethod *method, uint32_t id)
{
	slot->method = method;
	slot->id = id;
}

/* Readers take no lock, so the old table stays mapped. A reader finds it zeroed, and asks again. */
static bool make_room(void)
{
	struct method_table *old = method_table;

	if (slots_used < old->mask / 3)
		return true;

	struct method_table *table = make_table(2 * (old->mask + 1));
	if (!table)
		return false;
	slots_used = 0;
	for (size_t i = 0; i <= old->mask; i++) {
		if (!old->slots[i].id)
			continue;
		fill(methods_slot(table, old->slots[i].method), old->slots[i].method,
		     old->slots[i].id);
		slots_used++;
	}
	method_table = table;
	madvise(old, table_bytes(old->mask + 1), MADV_DONTNEED);
	return true;
}

/* The method's own slot, or else the first slot without an id on the method's probe sequence. */
static struct method_slot *slot_to_fill(struct method_table *table, const MonoMethod *method)
{
	struct method_slot *own = methods_slot(table, method);
	size_t i = methods_hash(method);

	while (!own->method && table->slots[i & table->mask].id)
		i++;
	return own->method ? own : &table->slots[i & table->mask];
}

static void set_id(MonoMethod *method, uint32_t id)
{
	pthread_mutex_lock(&lock);
	if (make_room()) {
		struct method_slot *slot = slot_to_fill(method_table, method);

		if (!slot->method)
			slots_used++;
		fill(slot, method, id);
	}
	pthread_mutex_unlock(&lock);
}

/* Clears a slot's id, and empties the slot only if no lookup has to pass it. Hold the lock. */
static void clear_slot(struct method_table *table, size_t i)
{
	table->slots[i].id = 0;
	while (table->slots[i].method && !table->slots[i].id &&
	       !table->slots[(i + 1) & table->mask].method) {
		table->slots[i].method = NULL;
		slots_used--;
		i = (i - 1) & table->mask;
	}
}

static void put_jit(uint32_t id, const void *code, size_t size, const char *name)
{
	thread_put_name(
		&(struct mlpd_event){.kind = MLPD_JIT, .jit = {id, (uintptr_t)code, size, name}});
}

void methods_begin(void)
{
	put_jit(METHOD_TRUNCATED, NULL, 0, METHOD_TRUNCATED_NAME);
	put_jit(METHOD_UNKNOWN, NULL, 0, "[unknown method]");
	if (agent.settings.sampler)
		put_jit(METHOD_NO_STACK, NULL, 0, METHOD_NO_STACK_NAME);
	if (agent.settings.wait_hz) {
		put_jit(METHOD_BLOCKED, NULL, 0, METHOD_BLOCKED_NAME);
		put_jit(METHOD_READY, NULL, 0, METHOD_READY_NAME);
	}
	if (agent_records(RECORD_NATIVE))
		put_jit(METHOD_TRANSITION, NULL, 0, METHOD_TRANSITION_NAME);
}

uint32_t methods_new_id(void)
{
	return ++last_id;
}

/*
 * The name is written before any other thread can learn the id. If two threads race to give a
 * method an id, both ids get the method's name. Lines are looked up if `compiled` is not NULL.
 */
static uint32_t announce(MonoMethod *method, const void *code, size_t size, MonoJitInfo *compiled)
{
	uint32_t known = methods_find(method), id = known ? known : methods_new_id();
	char *name = mono_method_full_name(method, true);

	put_jit(id, code, size, name);
	if (compiled)
		lines_add(compiled, id, name);
	mono_free(name);
	if (!known)
		set_id(method, id);
	return id;
}

uint32_t methods_add(MonoMethod *method)
{
	return announce(method, NULL, 0, NULL);
}

static uint32_t add_code(MonoJitInfo *info, bool with_lines)
{
	const void *code = mono_jit_info_get_code_start(info);
	size_t size = (size_t)mono_jit_info_get_code_size(info);
	uint32_t id =
		announce(mono_jit_info_get_method(info), code, size, with_lines ? info : NULL);

	codemap_add((uintptr_t)code, size, id);
	return id;
}

/* A stack walk may run under any of Mono's locks, so it must not look lines up. */
uint32_t methods_add_code(MonoJitInfo *info)
{
	return add_code(info, false);
}

/*
 * `method` can be an instantiation of shared generic code, or the target of a native call's
 * wrapper.
 */
static void on_jit_done(PROFILER, MonoMethod *method, MonoJitInfo *info)
{
	const void *code = mono_jit_info_get_code_start(info);
	struct code_range known = codemap_range((uintptr_t)code);

	if (!agent.live)
		return;
	/* Machine code lies in a JIT chunk or in a library. Any other code is the interpreter's. */
	if (CAN_UNWIND && !known.size && !cfi_file((uintptr_t)code).path)
		methods_interpreted = true;
	if (!known.id || known.id != methods_find(mono_jit_info_get_method(info)) ||
	    known.start != (uintptr_t)code)
		known.id = add_code(info, true);
	if (method != mono_jit_info_get_method(info) && !methods_find(method))
		lines_share(
			known.id, (uintptr_t)code,
			announce(method, code, (size_t)mono_jit_info_get_code_size(info), NULL));
}

/* The new chunk hides whatever code was at its addresses before. */
static void on_chunk_created(PROFILER, const mono_byte *chunk, uintptr_t size)
{
	codemap_add((uintptr_t)chunk, size, 0);
}

static void on_chunk_destroyed(PROFILER, const mono_byte *chunk)
{
	codemap_remove_chunk((uintptr_t)chunk);
	methods_freed++;
	if (agent.live && agent.settings.sampler)
		walker_wait_for_all();
}

static void on_method_free(PROFILER, MonoMethod *method)
{
	if (!agent.live)
		return;
	caveats_add(&agent.ring->caveats, CAVEAT_DYNAMIC_METHODS, 1);
	pthread_mutex_lock(&lock);
	clear_slot(method_table,
	           (size_t)(methods_slot(method_table, method) - method_table->slots));
	pthread_mutex_unlock(&lock);
}

/*
 * Mono sends no method_free on image unload, and may reuse the addresses. So all methods get new
 * ids.
 */
static void on_image_unloaded(PROFILER, MonoImage *image)
{
	(void)image;
	if (!agent.running || !agent.live)
		return;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i <= method_table->mask; i++)
		clear_slot(method_table, i);
	pthread_mutex_unlock(&lock);
}

static void on_code_buffer(PROFILER, const mono_byte *code, uint64_t size,
                           MonoProfilerCodeBufferType type, const void *data)
{
	struct mlpd_event event = {.kind = MLPD_HELPER,
	                           .helper = {type + 1, (uintptr_t)code, size, NULL}};

	if (type == MONO_PROFILER_CODE_BUFFER_SPECIFIC_TRAMPOLINE)
		event.helper.name = data;
	thread_put_name(&event);
}

bool methods_install(void)
{
	method_table = make_table(FIRST_SLOTS);
	if (!method_table)
		return false;
	mono_profiler_set_jit_done_callback(agent.handle, on_jit_done);
	mono_profiler_set_jit_chunk_created_callback(agent.handle, on_chunk_created);
	mono_profiler_set_jit_chunk_destroyed_callback(agent.handle, on_chunk_destroyed);
	mono_profiler_set_method_free_callback(agent.handle, on_method_free);
	mono_profiler_set_image_unloaded_callback(agent.handle, on_image_unloaded);
	/* A sample can land in a helper, such as a trampoline. */
	if (agent_records(RECORD_HELPERS) || agent.settings.sampler)
		mono_profiler_set_jit_code_buffer_callback(agent.handle, on_code_buffer);
	return true;
}

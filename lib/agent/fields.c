/*
 * A field is named when a snapshot first has a reference in it. The collector knows of that
 * reference, so Mono has already laid out every class on the way to the field, and its accessors
 * only read. Asking about any other struct could make Mono wait for the loader's lock.
 */
#include "agent/fields.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/attrdefs.h>
#include <mono/metadata/class.h>
#include <mono/metadata/object.h>
#include <sys/mman.h>

#include "base/hash.h"

#define NOTE_BITS 17
#define MAX_NOTES ((size_t)3 << NOTE_BITS >> 2)
#define TABLE_BYTES (sizeof(struct note) << NOTE_BITS)
#define WORDS_PER_NOTE 64
#define MAX_NESTING 16
#define OBJECT_HEADER (2 * sizeof(void *))
#define ARRAY_HEADER (4 * sizeof(void *))

enum shape {
	SHAPE_OBJECT,
	SHAPE_DELEGATE,
	SHAPE_STRUCT_ARRAY,
	SHAPE_PLAIN_ARRAY
};

/* What this snapshot has said about 64 words of a class. Page 0 also describes the class. */
struct note {
	MonoClass *klass;
	size_t page;
	uint64_t named; /* a bit for each word */
	enum shape shape;
	uint32_t stride;    /* the size of an array's element */
	MonoMethod *method; /* of the latest delegate */
};

static struct note *notes, *recent;
static size_t note_count;
static uint32_t method_offset; /* in a delegate; 0 if unknown */

static bool is_instance_field(MonoClassField *field)
{
	return !(mono_field_get_flags(field) & MONO_FIELD_ATTR_STATIC);
}

static bool is_delegate(MonoClass *klass)
{
	MonoClass *parent = mono_class_get_parent(klass);

	if (!parent || mono_class_get_image(parent) != mono_get_corlib() ||
	    strcmp(mono_class_get_name(parent), "MulticastDelegate") != 0)
		return false;

	void *iterator = NULL;
	for (MonoClassField *field;
	     !method_offset &&
	     (field = mono_class_get_fields(mono_class_get_parent(parent), &iterator));)
		if (strcmp(mono_field_get_name(field), "method") == 0)
			method_offset = mono_field_get_offset(field);
	return method_offset;
}

static void describe_class(struct note *note)
{
	if (!mono_class_get_rank(note->klass)) {
		note->shape = is_delegate(note->klass) ? SHAPE_DELEGATE : SHAPE_OBJECT;
		return;
	}
	note->stride = (uint32_t)mono_array_element_size(note->klass);
	note->shape = mono_class_is_valuetype(mono_class_get_element_class(note->klass))
	                      ? SHAPE_STRUCT_ARRAY
	                      : SHAPE_PLAIN_ARRAY;
}

/* NULL if the table is full. */
static struct note *find_note(MonoClass *klass, size_t page)
{
	for (size_t i = hash_mix(page, (uintptr_t)klass);; i++) {
		struct note *note = &notes[i % ((size_t)1 << NOTE_BITS)];

		if (note->klass == klass && note->page == page)
			return note;
		if (note->klass)
			continue;
		if (note_count == MAX_NOTES)
			return NULL;
		note_count++;
		*note = (struct note){.klass = klass, .page = page};
		if (!page)
			describe_class(note);
		return note;
	}
}

/* Where an explicit layout makes fields overlap, a reference goes before a struct. */
static MonoClassField *find_field(MonoClass *klass, size_t offset)
{
	MonoClassField *best = NULL;

	for (; klass && !best; klass = mono_class_get_parent(klass)) {
		void *iterator = NULL;

		for (MonoClassField *field; (field = mono_class_get_fields(klass, &iterator));) {
			size_t start = is_instance_field(field) ? mono_field_get_offset(field) : 0;
			MonoType *type = mono_field_get_type(field);

			if (start == offset && mono_type_is_reference(type))
				return field;
			if (start && start <= offset && mono_type_is_struct(type) &&
			    (!best || start > mono_field_get_offset(best)))
				best = field;
		}
	}
	return best;
}

static bool has_explicit_layout(MonoClass *klass)
{
	return (mono_class_get_flags(klass) & MONO_TYPE_ATTR_LAYOUT_MASK) ==
	       MONO_TYPE_ATTR_EXPLICIT_LAYOUT;
}

/* Writes the fields that lead through nested structs to the offset, with slashes between them. */
static void format_path(MonoClass *klass, size_t offset, char path[static ANNOTATION_MAX_TEXT])
{
	char *end = path;
	MonoClassField *field;

	*path = '\0';
	for (int depth = 0; depth < MAX_NESTING && (field = find_field(klass, offset)); depth++) {
		const char *name = mono_field_get_name(field);
		MonoType *type = mono_field_get_type(field);

		if ((size_t)(end - path) + strlen(name) + sizeof("/") > ANNOTATION_MAX_TEXT)
			return;
		end = stpcpy(stpcpy(end, depth ? "/" : ""), name);
		if (!mono_type_is_struct(type) || has_explicit_layout(mono_field_get_parent(field)))
			return;
		/* The offsets in a struct are those of its boxed form. */
		offset += OBJECT_HEADER - mono_field_get_offset(field);
		klass = mono_class_from_mono_type(type);
	}
}

static void put_annotation(struct agent_thread *thread, const struct annotation *annotation)
{
	struct mlpd_event event = {0};
	char room[ANNOTATION_BYTES];

	annotation_format(&event, annotation, room);
	thread_put(thread, &event);
}

static void put_field(struct agent_thread *thread, const struct note *first, size_t offset)
{
	char path[ANNOTATION_MAX_TEXT];

	if (first->shape == SHAPE_STRUCT_ARRAY)
		format_path(mono_class_get_element_class(first->klass),
		            offset - ARRAY_HEADER + OBJECT_HEADER, path);
	else
		format_path(first->klass, offset, path);
	if (*path)
		put_annotation(thread, &(struct annotation){.kind = ANNOTATION_FIELD,
		                                            .field = {(uintptr_t)first->klass,
		                                                      offset, first->stride},
		                                            .text = path});
}

/* A delegate with several subscribers has no method of its own. */
static void put_method(struct agent_thread *thread, struct note *note, const MonoObject *delegate)
{
	MonoMethod *method;

	memcpy(&method, (const char *)delegate + method_offset, sizeof(MonoMethod *));
	if (method == note->method)
		return;
	note->method = method;
	put_annotation(thread,
	               &(struct annotation){
			       .kind = ANNOTATION_DELEGATE,
			       .delegate = {(uintptr_t)note->klass,
	                                    method ? (uintptr_t)mono_method_get_class(method) : 0},
			       .text = method ? mono_method_get_name(method) : ""});
}

void fields_name(struct agent_thread *thread, MonoObject *object, MonoClass *klass, bool is_first,
                 const uintptr_t *offsets, size_t count)
{
	struct note *first = recent && recent->klass == klass ? recent
	                     : notes                          ? find_note(klass, 0)
	                                                      : NULL;

	recent = first;
	if (!first || first->shape == SHAPE_PLAIN_ARRAY)
		return;
	if (first->shape == SHAPE_DELEGATE && is_first)
		put_method(thread, first, object);
	for (size_t i = 0; i < count; i++) {
		size_t offset = first->stride
		                        ? ARRAY_HEADER + (offsets[i] - ARRAY_HEADER) % first->stride
		                        : offsets[i];
		size_t word = offset / sizeof(void *);
		struct note *note =
			word < WORDS_PER_NOTE ? first : find_note(klass, word / WORDS_PER_NOTE);
		uint64_t bit = UINT64_C(1) << word % WORDS_PER_NOTE;

		if (!note || note->named & bit)
			continue;
		note->named |= bit;
		put_field(thread, first, offset);
	}
}

/* Without the table, the snapshot only lacks its names. */
void fields_begin_snapshot(void)
{
	notes = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (notes == MAP_FAILED)
		notes = NULL;
}

void fields_end_snapshot(void)
{
	if (notes)
		munmap(notes, TABLE_BYTES);
	notes = recent = NULL;
	note_count = 0;
}

/* Keeps the latest definition of each thing in a table, and writes the table out as events. */
#include "record/definitions.h"

#include "base/error.h"
#include "base/hash.h"
#include "runtime/annotations.h"
#include "runtime/method_name.h"
#include "wire/kinds.h"

#define MIN_PRUNED 4096

static uint64_t key_of(uint32_t kind, uint64_t id)
{
	return hash_mix(hash_mix(0, kind), id);
}

static uint64_t annotation_key(enum annotation_kind kind, uint64_t id)
{
	return key_of(KIND_LIMIT + kind, id);
}

/* The event's first string, or NULL. Only an image has a second one. */
static const char **name_in(struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_CLASS_LOAD:
		return &e->klass.name;
	case MLPD_IMAGE_LOAD:
		return &e->image.name;
	case MLPD_ASSEMBLY_LOAD:
		return &e->assembly.name;
	case MLPD_DOMAIN_NAME:
		return &e->domain.name;
	case MLPD_THREAD_NAME:
		return &e->thread_name.name;
	case MLPD_JIT:
		return &e->jit.name;
	case MLPD_ROOT_RANGE_ADD:
		return &e->root_range.name;
	case MLPD_SYMBOL:
		return &e->symbol.name;
	case MLPD_BINARY:
		return &e->binary.name;
	case MLPD_HELPER:
		return &e->helper.name;
	case MLPD_AOT_ID:
		return &e->aot_id.name;
	default:
		return NULL;
	}
}

/* A string that cannot be copied becomes NULL. */
static bool copy_string(const char **text)
{
	return !text || !*text || (*text = strdup(*text));
}

static bool copy_strings(struct mlpd_event *e)
{
	bool copied = copy_string(name_in(e));

	return (e->kind != MLPD_IMAGE_LOAD || copy_string(&e->image.mvid)) && copied;
}

/* Leaves only the event's time and thread. */
static void clear_event(struct mlpd_event *e)
{
	const char **name = name_in(e);

	if (name)
		free((char *)*name);
	if (e->kind == MLPD_IMAGE_LOAD)
		free((char *)e->image.mvid);
	*e = (struct mlpd_event){.time_ns = e->time_ns, .thread = e->thread};
}

static bool define_with_span(struct definitions *definitions, uint64_t key,
                             const struct mlpd_event *e, uint64_t span)
{
	struct definition *old = table_get(&definitions->all, key, (struct definition){.key = key});

	if (!old)
		return false;
	if (e->time_ns < old->event.time_ns + old->has_ended)
		return true;
	clear_event(&old->event);
	*old = (struct definition){
		.event = *e, .key = key, .order = ++definitions->arrivals, .span = span};
	return copy_strings(&old->event);
}

static bool define(struct definitions *definitions, const struct mlpd_event *e, uint64_t id)
{
	return define_with_span(definitions, key_of(e->kind, id), e, 0);
}

static bool end(struct definitions *definitions, uint64_t key, const struct mlpd_event *e)
{
	struct definition *old = table_get(&definitions->all, key, (struct definition){.key = key});

	if (old && e->time_ns >= old->event.time_ns) {
		clear_event(&old->event);
		old->event.time_ns = e->time_ns;
		old->has_ended = true;
	}
	return old;
}

/* A thread's work is a definition whose event has no kind, as its span may change by an end. */
static bool define_work(struct definitions *definitions, const struct mlpd_event *e, uint64_t span)
{
	return define_with_span(definitions, annotation_key(ANNOTATION_WORK, e->thread),
	                        &(struct mlpd_event){.time_ns = e->time_ns, .thread = e->thread},
	                        span);
}

static bool is_work(const struct definition *definition)
{
	return !definition->has_ended && !definition->event.kind;
}

static bool add_symbol(struct definitions *definitions, const struct mlpd_event *e)
{
	struct annotation annotation = annotation_read(e);
	uint64_t id;

	switch (annotation.kind) {
	case ANNOTATION_NONE:
		return define(definitions, e, e->symbol.address);
	case ANNOTATION_BEGIN:
		return define_with_span(definitions,
		                        annotation_key(ANNOTATION_BEGIN, annotation.span.id), e,
		                        annotation.span.parent) &&
		       define_work(definitions, e, annotation.span.id);
	case ANNOTATION_END:
		return end(definitions, annotation_key(ANNOTATION_BEGIN, annotation.span.id), e);
	case ANNOTATION_WORK:
		return define_work(definitions, e, annotation.span.id);
	case ANNOTATION_LINE:
	case ANNOTATION_STATIC:
		id = annotation.numbers[0];
		break;
	case ANNOTATION_SOURCE:
	case ANNOTATION_SYMBOLS:
	case ANNOTATION_THREAD_STATIC:
		id = hash_bytes(0, e->symbol.name, strlen(e->symbol.name));
		break;
	default:
		return true;
	}
	return define_with_span(definitions, annotation_key(annotation.kind, id), e, 0);
}

/*
 * A method can have code in several domains. Dynamic methods are freed with no event, and come
 * without end, so each gives way to the next one at its address.
 */
static uint64_t method_id(const struct mlpd_jit *jit)
{
	bool is_replaceable = jit->size && method_is_dynamic(jit->name);

	return hash_mix(hash_mix(0, is_replaceable ? 0 : jit->method), jit->address);
}

bool definitions_add(struct definitions *definitions, const struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_CLASS_LOAD:
		return define(definitions, e, e->klass.id);
	case MLPD_CLASS_UNLOAD:
		return end(definitions, key_of(MLPD_CLASS_LOAD, e->klass.id), e);
	case MLPD_IMAGE_LOAD:
		return define(definitions, e, e->image.id);
	case MLPD_IMAGE_UNLOAD:
		return end(definitions, key_of(MLPD_IMAGE_LOAD, e->image.id), e);
	case MLPD_ASSEMBLY_LOAD:
		return define(definitions, e, e->assembly.id);
	case MLPD_ASSEMBLY_UNLOAD:
		return end(definitions, key_of(MLPD_ASSEMBLY_LOAD, e->assembly.id), e);
	case MLPD_DOMAIN_LOAD:
	case MLPD_DOMAIN_NAME:
		return define(definitions, e, e->domain.id);
	case MLPD_DOMAIN_UNLOAD:
		return end(definitions, key_of(MLPD_DOMAIN_LOAD, e->domain.id), e) &&
		       end(definitions, key_of(MLPD_DOMAIN_NAME, e->domain.id), e);
	case MLPD_THREAD_START:
	case MLPD_THREAD_NAME:
		return define(definitions, e, e->thread);
	case MLPD_THREAD_END:
		return end(definitions, key_of(MLPD_THREAD_START, e->thread), e) &&
		       end(definitions, key_of(MLPD_THREAD_NAME, e->thread), e) &&
		       end(definitions, annotation_key(ANNOTATION_WORK, e->thread), e);
	case MLPD_CONTEXT_LOAD:
		return define(definitions, e, e->context.id);
	case MLPD_CONTEXT_UNLOAD:
		return end(definitions, key_of(MLPD_CONTEXT_LOAD, e->context.id), e);
	case MLPD_VTABLE_LOAD:
		return define(definitions, e, e->vtable.id);
	case MLPD_JIT:
		return define(definitions, e, method_id(&e->jit));
	case MLPD_ROOT_RANGE_ADD:
		return define(definitions, e, e->root_range.address);
	case MLPD_ROOT_RANGE_REMOVE:
		return end(definitions, key_of(MLPD_ROOT_RANGE_ADD, e->root_range.address), e);
	case MLPD_BINARY:
		return define(definitions, e, e->binary.address);
	case MLPD_HELPER:
		return define(definitions, e, e->helper.address);
	case MLPD_AOT_ID:
		return define(definitions, e, 0);
	case MLPD_SYMBOL:
		return add_symbol(definitions, e);
	default:
		return true;
	}
}

/* The span itself or its nearest ancestor that has not ended, or 0. A parent has a lower id. */
static uint64_t nearest_open_span(const struct definitions *definitions, uint64_t id)
{
	const struct definition *span;

	while ((span = table_find(&definitions->all, annotation_key(ANNOTATION_BEGIN, id)))) {
		if (!span->has_ended)
			return id;
		if (span->span >= id)
			break;
		id = span->span;
	}
	return 0;
}

bool definitions_prune(struct definitions *definitions)
{
	size_t count = 0;
	bool ok = true;

	if (definitions->all.count < 2 * definitions->pruned_count + MIN_PRUNED)
		return true;
	vec_each(definition, &definitions->all)
		if (!definition->has_ended && definition->span)
			definition->span = nearest_open_span(definitions, definition->span);
	map_free(&definitions->all.by_key);
	vec_each(definition, &definitions->all) {
		if (definition->has_ended)
			continue;
		definitions->all.items[count++] = *definition;
		ok = ok && map_set(&definitions->all.by_key, definition->key, count);
	}
	definitions->pruned_count = definitions->all.count = count;
	return ok;
}

static int by_arrival(const void *left, const void *right)
{
	return COMPARE(((const struct definition *)left)->order,
	               ((const struct definition *)right)->order);
}

/* Only the events about a thread keep their thread, so that no ended thread shows again. */
static int write_one(const struct definitions *definitions, const struct definition *definition,
                     struct mlpd_writer *writer, uint64_t last_ns, struct mlpd_error *error)
{
	struct mlpd_event event = definition->event;
	struct annotation annotation = annotation_read(&event);
	char room[ANNOTATION_BYTES];

	event.time_ns = MIN(event.time_ns, last_ns);
	if (is_work(definition)) {
		annotation = (struct annotation){
			.kind = ANNOTATION_WORK,
			.span = {.time_ns = event.time_ns,
		                 .id = nearest_open_span(definitions, definition->span)}};
		if (!annotation.span.id)
			return 0;
		annotation_format(&event, &annotation, room);
	} else if (annotation.kind == ANNOTATION_BEGIN) {
		annotation.span.time_ns = MIN(annotation.span.time_ns, last_ns);
		annotation.span.parent = nearest_open_span(definitions, definition->span);
		annotation_format(&event, &annotation, room);
		event.thread = 0;
	} else if (kinds[event.kind].owner != OWNER_SUBJECT) {
		event.thread = 0;
	}
	return mlpd_writer_write(writer, &event, error);
}

int definitions_write(const struct definitions *definitions, struct mlpd_writer *writer,
                      uint64_t from_ns, struct mlpd_error *error)
{
	VEC(struct definition) sorted = {0};
	int result = 0;

	vec_each(definition, &definitions->all)
		if (!definition->has_ended && !vec_push(&sorted, *definition))
			result = error_memory(error);
	vec_sort(&sorted, by_arrival);
	vec_each(definition, &sorted)
		if (result == 0)
			result = write_one(definitions, definition, writer, from_ns - 1, error);
	free(sorted.items);
	return result;
}

void definitions_free(struct definitions *definitions)
{
	vec_each(definition, &definitions->all)
		clear_event(&definition->event);
	table_free(&definitions->all);
}

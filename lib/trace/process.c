/* Learns the names of one process from its events, and looks them up by id and time. */
#include "trace/process.h"

#include <stdlib.h>

#include "base/hash.h"
#include "runtime/class_library.h"
#include "runtime/method_name.h"

struct process *process_create(const struct mlpd_header *header)
{
	struct process *process = calloc(1, sizeof(*process));

	if (!process)
		return NULL;
	process->header = *header;
	process->to_ns = UINT64_MAX;
	process->header.args = intern_text(&process->text, header->args);
	process->header.arch = intern_text(&process->text, header->arch);
	process->header.os = intern_text(&process->text, header->os);
	if (!process->header.args || !process->header.arch || !process->header.os ||
	    dialect_init(&process->dialect, header, NULL) < 0 ||
	    !sampling_read(&process->sampling, header)) {
		process_free(process);
		return NULL;
	}
	process->threads.has_lifetimes = dialect_has(&process->dialect, HAS_LIFETIMES);
	return process;
}

static bool add_name(struct process *process, struct time_map *map, const struct mlpd_event *event,
                     uint64_t id, const char *name)
{
	int64_t number = intern_number(&process->text, name, strlen(name));

	return number >= 0 && time_map_add(map, id, event->time_ns, (uint64_t)number);
}

/* The hash of a class's name, or of a method's outermost class, without type arguments. */
static uint64_t hash_class(const char *name)
{
	return hash_bytes(0, name, strcspn(name, "`</:"));
}

/* A class such as "Outer.<Run>d__1" or "Outer[]" gets a key that no method has. */
static bool add_class(struct process *process, const struct mlpd_event *e)
{
	return add_name(process, &process->classes, e, e->klass.id, e->klass.name) &&
	       (!e->klass.image ||
	        map_set(&process->class_images, hash_class(e->klass.name), e->klass.image));
}

/* One thread writes these in order, so a time that goes back is not a real one. */
static bool add_toggle(struct process *process, uint64_t time_ns)
{
	size_t count = process->toggles.count;

	return (count && time_ns < process->toggles.items[count - 1]) ||
	       vec_push(&process->toggles, time_ns);
}

static int by_range(const void *range, const void *toggle)
{
	const uint64_t *times = range, *time_ns = toggle;

	return (times[0] > *time_ns) - (times[1] < *time_ns);
}

bool process_toggles_within(const struct process *process, uint64_t first_ns, uint64_t last_ns)
{
	return process->toggles.count &&
	       bsearch((uint64_t[]){first_ns, last_ns}, process->toggles.items,
	               process->toggles.count, sizeof(uint64_t), by_range);
}

static bool add_symbol(struct process *process, const struct mlpd_event *event)
{
	struct annotation annotation = annotation_read(event);

	switch (annotation.kind) {
	case ANNOTATION_NONE:
		return code_map_add(process, event);
	case ANNOTATION_FROM:
		process->from_ns = MAX(process->from_ns, annotation.value);
		return true;
	case ANNOTATION_TO:
		process->to_ns = MIN(process->to_ns, annotation.value);
		return true;
	case ANNOTATION_PEAK:
		process->peak_ns = annotation.value;
		return true;
	case ANNOTATION_WITHOUT:
		process->dropped_kinds |= annotation.value;
		return true;
	case ANNOTATION_IDLE:
		return idle_add_address(&process->idle, annotation.value);
	case ANNOTATION_TOGGLE:
		return add_toggle(process, annotation.value);
	case ANNOTATION_PARTIAL:
		process->is_partial = true;
		return true;
	case ANNOTATION_THROWN:
		process->has_thrown_classes = true;
		return true;
	case ANNOTATION_LINE:
		/* The line's code lies in the range of its method. */
		return map_set(&process->code.has_range, annotation.line.method, 1) &&
		       source_lines_add(&process->lines, &annotation, event->time_ns);
	case ANNOTATION_SOURCE:
	case ANNOTATION_SYMBOLS:
		return source_lines_add(&process->lines, &annotation, event->time_ns);
	default:
		process->marks_spans |= annotation.kind == ANNOTATION_BEGIN;
		return true;
	}
}

static void note_state_frame(struct process *process, const struct mlpd_jit *jit)
{
	if (strcmp(jit->name, METHOD_BLOCKED_NAME) == 0)
		process->blocked_id = jit->method;
	else if (strcmp(jit->name, METHOD_READY_NAME) == 0)
		process->ready_id = jit->method;
}

bool process_add_event(struct process *process, const struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_JIT:
		note_state_frame(process, &e->jit);
		return add_name(process, &process->methods, e, e->jit.method, e->jit.name) &&
		       code_map_add(process, e) &&
		       csharp_iterators_learn(&process->iterators, e->jit.name);
	case MLPD_CLASS_LOAD:
		return add_class(process, e);
	case MLPD_IMAGE_LOAD:
		return add_name(process, &process->images, e, e->image.id, e->image.name);
	case MLPD_DOMAIN_NAME:
		return add_name(process, &process->domains, e, e->domain.id, e->domain.name);
	case MLPD_VTABLE_LOAD:
		return time_map_add(&process->vtables, e->vtable.id, e->time_ns, e->vtable.klass);
	case MLPD_THREAD_START:
	case MLPD_THREAD_END:
	case MLPD_THREAD_NAME:
		return threads_add_event(&process->threads, e);
	case MLPD_HELPER:
	case MLPD_BINARY:
		return code_map_add(process, e);
	case MLPD_SYMBOL:
		return add_symbol(process, e);
	case MLPD_SAMPLE:
		return process->sampling.by_agent || idle_add_sample(&process->idle, e);
	case MLPD_COUNTER_INFO:
	case MLPD_COUNTER_VALUES:
		return counters_add(&process->counters, e);
	default:
		return true;
	}
}

uint64_t process_vtable_class(struct process *process, uint64_t vtable, uint64_t time_ns)
{
	const struct time_map_entry *entry = time_map_at(&process->vtables, vtable, time_ns);

	return entry ? entry->value : 0;
}

static const char *look_up(struct process *process, struct time_map *map, uint64_t id,
                           uint64_t time_ns)
{
	const struct time_map_entry *entry = time_map_at(map, id, time_ns);
	const struct interned *name = entry ? &process->text.strings.items[entry->value] : NULL;

	return name && name->length ? name->text : NULL;
}

const char *process_name(struct process *process, enum role role, uint64_t id, uint64_t time_ns)
{
	switch (role) {
	case ROLE_THREAD:
		return threads_at(&process->threads, id, time_ns).name;
	case ROLE_METHOD:
		return look_up(process, &process->methods, id, time_ns);
	case ROLE_VTABLE:
		id = process_vtable_class(process, id, time_ns);
		return id ? look_up(process, &process->classes, id, time_ns) : NULL;
	case ROLE_CLASS:
		return look_up(process, &process->classes, id, time_ns);
	case ROLE_IMAGE:
		return look_up(process, &process->images, id, time_ns);
	case ROLE_DOMAIN:
		return look_up(process, &process->domains, id, time_ns);
	default:
		return NULL;
	}
}

/* An assembly that was loaded from memory has no file to go by. */
bool process_owns_method(struct process *process, const char *name)
{
	if (method_split(name).space != name)
		return false;

	uint64_t image = map_get(&process->class_images, hash_class(name));
	const char *path = image ? process_name(process, ROLE_IMAGE, image, 0) : NULL;
	return path && strchr(path, '.') ? !class_library_has_file(path)
	                                 : !class_library_has_name(name);
}

void process_name_span(struct process *process, enum role role, uint64_t id, uint64_t time_ns,
                       uint64_t *first_ns, uint64_t *last_ns)
{
	struct time_map *const maps[] = {[ROLE_THREAD] = &process->threads.lifetimes,
	                                 [ROLE_METHOD] = &process->methods,
	                                 [ROLE_CLASS] = &process->classes,
	                                 [ROLE_VTABLE] = &process->vtables,
	                                 [ROLE_IMAGE] = &process->images,
	                                 [ROLE_DOMAIN] = &process->domains};

	time_map_span(maps[role], id, time_ns, first_ns, last_ns);
	if (role == ROLE_VTABLE)
		time_map_span(&process->classes, process_vtable_class(process, id, time_ns),
		              time_ns, first_ns, last_ns);
}

bool process_list_names(const struct process *process, const struct time_map *map,
                        struct candidates *candidates)
{
	vec_each(entries, &map->lists)
		vec_each(entry, &entries->all)
			if (!vec_push(&candidates->names,
			              process->text.strings.items[entry->value].text))
				return false;
	return true;
}

void process_free(struct process *process)
{
	if (!process)
		return;
	intern_free(&process->text);
	time_map_free(&process->methods);
	time_map_free(&process->classes);
	time_map_free(&process->images);
	time_map_free(&process->domains);
	time_map_free(&process->vtables);
	map_free(&process->class_images);
	map_free(&process->iterators.by_hash);
	source_lines_free(&process->lines);
	free(process->toggles.items);
	for (enum span_kind kind = 0; kind < SPAN_KINDS; kind++)
		spans_free(&process->spans[kind]);
	threads_free(&process->threads);
	code_map_free(&process->code);
	idle_free(&process->idle);
	counters_free(&process->counters);
	free(process);
}

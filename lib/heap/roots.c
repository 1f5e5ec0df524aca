/* Tracks the registered root ranges, and names and ranks each root. */
#include "heap/roots.h"

#include <stdlib.h>

/* How far from its start a static struct may have a reference, and still give it its name. */
#define MAX_STRUCT_BYTES 4096

static uint64_t slot_key(uint64_t chunk_size, uint64_t offset)
{
	return chunk_size << 32 | offset;
}

static bool add_field(struct roots *roots, const struct mlpd_event *event)
{
	struct annotation field = annotation_read(event);
	bool is_static = field.kind == ANNOTATION_STATIC;

	if (!is_static && field.kind != ANNOTATION_THREAD_STATIC)
		return true;
	field.text = intern_text(&roots->text, field.text);
	return field.text && vec_push(&roots->fields, field) &&
	       time_map_add(is_static ? &roots->statics : &roots->thread_statics,
	                    is_static ? field.value
	                              : slot_key(field.field.size, field.field.offset),
	                    event->time_ns, roots->fields.count - 1);
}

bool roots_add_event(struct roots *roots, const struct mlpd_event *event)
{
	if (event->kind == MLPD_SYMBOL)
		return add_field(roots, event);

	struct mlpd_root_range range = event->root_range;
	if (event->kind == MLPD_ROOT_RANGE_REMOVE)
		return time_map_add(&roots->by_start, range.address, event->time_ns, 0);
	range.name = intern_text(&roots->text, range.name);
	if (!range.name || !vec_push(&roots->all, range))
		return false;
	return time_map_add(&roots->by_start, range.address, event->time_ns, roots->all.count);
}

bool roots_turn_to(struct roots *roots, uint64_t time_ns)
{
	roots->time_ns = time_ns;
	roots->current.all.count = 0;
	for (size_t i = 0; i < roots->all.count; i++) {
		const struct mlpd_root_range *range = &roots->all.items[i];
		const struct time_map_entry *entry =
			time_map_at(&roots->by_start, range->address, time_ns);
		/* The stand-ins for the collector's own lists have no size. */
		struct range current = {
			.start = range->address, .size = range->size ? range->size : 1, .value = i};

		if (entry->value != i + 1 || entry->time_ns > time_ns)
			continue;
		if (!ranges_add(&roots->current, current))
			return false;
	}
	return true;
}

/* Names a root of data version 14 or older, which has a kind and no address. */
static enum root_rank format_kind(const struct graph_root *root, struct out *name)
{
	if (root->flags & MLPD_ROOT_WEAK) {
		out_text(name, "weak reference");
		return RANK_WEAK;
	}
	if (root->kind == MLPD_ROOT_STACK) {
		out_text(name, "stack");
		return RANK_STACK;
	}
	if (root->kind == MLPD_ROOT_FINALIZER)
		out_text(name, "finalizer queue");
	else if (root->kind == MLPD_ROOT_HANDLE)
		out_text(name, "GC handle");
	else
		out_text(name, "static field or runtime");
	return RANK_LASTING;
}

static void format_thread(struct roots *roots, const char *what, struct process *process,
                          uint64_t id)
{
	struct thread thread = threads_at(&process->threads, id, roots->time_ns);

	out_text(&roots->name, what);
	thread_format(&thread, &roots->name);
}

static bool format_static(struct roots *roots, uint64_t vtable, struct labels *labels,
                          struct process *process)
{
	uint32_t label = labels_class(labels, process, ROLE_VTABLE, vtable, roots->time_ns);

	if (label == NO_LABEL)
		return false;
	out_text(&roots->name, ROOTS_STATIC);
	out_text(&roots->name, labels_text(labels, label));
	return true;
}

static enum root_rank format_range(struct roots *roots, const struct mlpd_root_range *range,
                                   struct process *process)
{
	switch (range->source) {
	case MLPD_SOURCE_STACK:
	case MLPD_SOURCE_HANDLE_STACK:
		format_thread(roots, "stack of ", process, range->key);
		return RANK_STACK;
	case MLPD_SOURCE_THREAD_STATIC:
		format_thread(roots, "thread-static field of ", process, range->key);
		return RANK_LASTING;
	case MLPD_SOURCE_GC_HANDLE:
		out_text(&roots->name,
		         strstr(range->name, "Pinned") ? "pinned GC handle" : "GC handle");
		return RANK_LASTING;
	case MLPD_SOURCE_FINALIZER_QUEUE:
		out_text(&roots->name, "finalizer queue");
		return RANK_LASTING;
	case MLPD_SOURCE_EPHEMERON:
		/* An entry lives only as long as something else holds its key. */
		out_text(&roots->name, "entry of a ConditionalWeakTable");
		return RANK_WEAK;
	default:
		out_text(&roots->name, *range->name ? "runtime's " : "runtime");
		out_text(&roots->name, range->name);
		return RANK_LASTING;
	}
}

static const struct mlpd_root_range *range_of(struct roots *roots, const struct graph_root *root)
{
	const struct range *found = ranges_find(&roots->current, root->address);

	return found ? &roots->all.items[found->value] : NULL;
}

uint32_t roots_label(struct roots *roots, const struct graph_root *root, struct labels *labels,
                     struct process *process, enum root_rank *rank)
{
	const struct mlpd_root_range *range = range_of(roots, root);
	struct out *name = &roots->name;

	name->length = 0;
	out_char(name, '[');
	*rank = RANK_LASTING;
	if (!root->address)
		*rank = format_kind(root, name);
	else if (!range)
		out_text(name, "unnamed root");
	else if (range->source != MLPD_SOURCE_STATIC)
		*rank = format_range(roots, range, process);
	else if (!format_static(roots, range->key, labels, process))
		return NO_LABEL;
	out_char(name, ']');

	const char *text = out_string(name);
	return name->errnum ? NO_LABEL : labels_add(labels, FRAME_REMARK, text);
}

/* Returns the latest name of the key, if that was given at `since_ns` or later. */
static const struct annotation *field_at(struct roots *roots, struct time_map *map, uint64_t key,
                                         uint64_t since_ns)
{
	const struct time_map_entry *entry = time_map_at(map, key, roots->time_ns);

	return entry && entry->time_ns >= since_ns && entry->time_ns <= roots->time_ns
	               ? &roots->fields.items[entry->value]
	               : NULL;
}

/* A reference inside a static struct gets the name of that struct. */
static const struct annotation *find_static(struct roots *roots,
                                            const struct mlpd_root_range *range, uint64_t address,
                                            uint32_t word)
{
	uint64_t since_ns = time_map_at(&roots->by_start, range->address, roots->time_ns)->time_ns;
	uint64_t most = MIN(address - range->address, MAX_STRUCT_BYTES);
	const struct annotation *field = NULL;

	for (uint64_t back = 0; !field && back <= most; back += word)
		field = field_at(roots, &roots->statics, address - back, since_ns);
	return field;
}

bool roots_name_field(struct roots *roots, const struct graph_root *root, struct labels *labels,
                      struct process *process, name_label *field)
{
	const struct mlpd_root_range *range = roots->fields.count ? range_of(roots, root) : NULL;
	const struct annotation *found = NULL;

	*field = 0;
	if (range && range->source == MLPD_SOURCE_STATIC)
		found = find_static(roots, range, root->address, process->header.pointer_size);
	else if (range && range->source == MLPD_SOURCE_THREAD_STATIC)
		found = field_at(roots, &roots->thread_statics,
		                 slot_key(range->size, root->address - range->address), 0);
	if (!found)
		return true;

	uint32_t owner =
		found->kind == ANNOTATION_STATIC
			? labels_class(labels, process, ROLE_VTABLE, range->key, roots->time_ns)
			: labels_class(labels, process, ROLE_CLASS, found->field.klass,
	                               roots->time_ns);
	if (owner == NO_LABEL)
		return false;
	roots->name.length = 0;
	out_format(&roots->name, "%s.", labels_text(labels, owner));
	field_names_format(found->text, &roots->name);
	*field = labels_add(labels, FRAME_REMARK, out_string(&roots->name)) + 1;
	return *field && !roots->name.errnum;
}

void roots_free(struct roots *roots)
{
	free(roots->all.items);
	intern_free(&roots->text);
	time_map_free(&roots->by_start);
	free(roots->fields.items);
	time_map_free(&roots->statics);
	time_map_free(&roots->thread_statics);
	ranges_free(&roots->current);
	out_free(&roots->name);
	*roots = (struct roots){0};
}

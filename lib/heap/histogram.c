/* Counts the objects, references and roots of each class in each snapshot. */
#include "heap/histogram.h"

#include <stdlib.h>

#include "base/error.h"

static bool wants_graphs(const struct class_histogram *histogram)
{
	return histogram->with_links || histogram->keeps_last;
}

static inline bool count_object(struct snapshot_histogram *counts,
                                const struct mlpd_heap_object *object)
{
	if (!object->size)
		return true;

	uint32_t number = classes_number(&counts->ids, object);
	if (number == NO_CLASS ||
	    (number == counts->rows.count &&
	     !vec_push(&counts->rows, (struct class_histogram_row){.label = number})))
		return false;
	counts->rows.items[number].count++;
	counts->rows.items[number].bytes += object->size;
	return true;
}

/* The graph has met the classes in the same order as `counts`, so their numbers agree. */
static bool count_links(struct snapshot_histogram *counts, const struct graph *graph)
{
	const uint32_t *classes = graph->classes.items;
	struct map by_pair = {0}; /* 1 + an index into links */
	uint64_t recent = 0, number = 0;
	bool ok = true;

	for (uint32_t node = 0; ok && node < graph->objects; node++) {
		graph_each_edge(edge, graph, node) {
			struct class_histogram_link link = {classes[node],
			                                    classes[graph->targets.items[edge]], 0};
			uint64_t pair = (uint64_t)link.from << 32 | link.to;

			if (!number || pair != recent)
				number = map_get(&by_pair, recent = pair);
			if (!number) {
				number = counts->links.count + 1;
				ok = vec_push(&counts->links, link) &&
				     map_set(&by_pair, pair, number);
			}
			if (!ok)
				break;
			counts->links.items[number - 1].count++;
		}
	}
	map_free(&by_pair);
	return ok;
}

static void count_roots(struct snapshot_histogram *counts, const struct graph *graph)
{
	vec_each(root, &graph->roots) {
		if (root->node == NO_NODE)
			continue;

		struct class_histogram_row *row =
			&counts->rows.items[graph->classes.items[root->node]];
		row->roots++;
		row->pinning_roots += root->flags & MLPD_ROOT_PINNING ? 1 : 0;
	}
}

static void keep_if_last(struct class_histogram *histogram, const struct snapshot *snapshot,
                         struct graph *graph)
{
	graph_free(&histogram->spare);
	if (histogram->last_snapshot.cycle &&
	    snapshots_is_better_last(&histogram->last_snapshot, snapshot)) {
		histogram->spare = *graph;
	} else {
		histogram->spare = histogram->last;
		histogram->last = *graph;
		histogram->last_snapshot = *snapshot;
	}
	*graph = (struct graph){0};
}

static int end_cycle(struct class_histogram *histogram, struct cycle_graph *cycle,
                     struct mlpd_error *error)
{
	if (cycle->snapshot && histogram->keeps_last) {
		keep_if_last(histogram, &histogram->snapshots.all.items[cycle->snapshot - 1],
		             &cycle->graph);
	} else if (cycle->snapshot) {
		struct snapshot_histogram *counts =
			&histogram->snapshot_counts.items[cycle->snapshot - 1];

		if (graph_link(&cycle->graph, 1, error) < 0)
			return -1;
		if (!count_links(counts, &cycle->graph))
			return error_memory(error);
		count_roots(counts, &cycle->graph);
	}
	graph_free(&cycle->graph);
	*cycle = (struct cycle_graph){.gc_cycle = cycle->gc_cycle, .done = true};
	return 0;
}

static int add_to_graph(struct class_histogram *histogram, const struct gc_thread *thread,
                        const struct mlpd_event *event, struct mlpd_error *error)
{
	const struct dialect *dialect = &histogram->snapshots.dialect;

	if (thread->number == histogram->cycles.count &&
	    !vec_push(&histogram->cycles, (struct cycle_graph){0}))
		return error_memory(error);

	struct cycle_graph *cycle = &histogram->cycles.items[thread->number];
	if (unlikely(cycle->gc_cycle != thread->cycle)) {
		if (end_cycle(histogram, cycle, error) < 0)
			return -1;
		*cycle = (struct cycle_graph){.gc_cycle = thread->cycle,
		                              .graph = graph_with(histogram->detail)};
	}
	if (cycle->done)
		return 0;
	if (unlikely(cycle->snapshot != thread->snapshot))
		graph_reuse(&cycle->graph, &histogram->spare);
	cycle->snapshot = thread->snapshot;
	/* In older versions, moves that the roots need are still to come. */
	if (thread->ended && dialect_has(dialect, HAS_MOVED_ROOTS))
		return end_cycle(histogram, cycle, error);
	return graph_add_event(&cycle->graph, dialect, event, error);
}

/*
 * The fast path for a run of objects from the same thread, which make up most of any large trace.
 * Returns how many events it has consumed, or -1.
 */
static int64_t add_object_run(struct class_histogram *histogram, const struct gc_thread *thread,
                              const struct mlpd_event *events, const struct mlpd_event *end,
                              struct mlpd_error *error)
{
	struct snapshot_histogram *counts = &histogram->snapshot_counts.items[thread->snapshot - 1];
	struct snapshot snapshot = histogram->snapshots.all.items[thread->snapshot - 1];
	const struct mlpd_event *e = events;

	for (; e < end && e->kind == MLPD_HEAP_OBJECT && e->thread == thread->thread; e++) {
		snapshot_count(&snapshot, &e->heap_object);
		if (!count_object(counts, &e->heap_object))
			return error_memory(error);
	}
	histogram->snapshots.all.items[thread->snapshot - 1] = snapshot;
	if (wants_graphs(histogram) &&
	    graph_add_objects(&histogram->cycles.items[thread->number].graph, events,
	                      (size_t)(e - events), error) < 0)
		return -1;
	return e - events;
}

int class_histogram_add(struct class_histogram *histogram, const struct mlpd_event *events,
                        size_t count, struct mlpd_error *error)
{
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (!graph_wants(histogram->detail, e))
			continue;

		const struct gc_thread *thread = snapshots_add(&histogram->snapshots, e);
		if (!thread ||
		    (thread->snapshot > histogram->snapshot_counts.count &&
		     !vec_push(&histogram->snapshot_counts, (struct snapshot_histogram){0})))
			return error_memory(error);
		if (wants_graphs(histogram) && add_to_graph(histogram, thread, e, error) < 0)
			return -1;
		if (e->kind != MLPD_HEAP_OBJECT)
			continue;
		if (!count_object(&histogram->snapshot_counts.items[thread->snapshot - 1],
		                  &e->heap_object))
			return error_memory(error);

		int64_t consumed = add_object_run(histogram, thread, e + 1, events + count, error);
		if (consumed < 0)
			return -1;
		e += consumed;
	}
	return 0;
}

static int by_label(const void *left, const void *right)
{
	const struct class_histogram_row *a = left, *b = right;

	return COMPARE(a->label, b->label);
}

static int by_ends(const void *left, const void *right)
{
	const struct class_histogram_link *a = left, *b = right;

	return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->from, b->from);
}

static void merge_rows(struct snapshot_histogram *counts, const uint32_t *labels)
{
	struct class_histogram_row *last = counts->rows.items;

	vec_each(row, &counts->rows)
		row->label = labels[row->label];
	qsort(last, counts->rows.count, sizeof(*last), by_label);
	for (size_t i = 1; i < counts->rows.count; i++) {
		const struct class_histogram_row *row = &counts->rows.items[i];

		if (row->label != last->label) {
			*++last = *row;
			continue;
		}
		last->count += row->count;
		last->bytes += row->bytes;
		last->roots += row->roots;
		last->pinning_roots += row->pinning_roots;
	}
	counts->rows.count = (size_t)(last + 1 - counts->rows.items);
}

static void merge_links(struct snapshot_histogram *counts, const uint32_t *labels)
{
	struct class_histogram_link *last = counts->links.items;

	vec_each(link, &counts->links)
		*link = (struct class_histogram_link){labels[link->from], labels[link->to],
		                                      link->count};
	qsort(last, counts->links.count, sizeof(*last), by_ends);
	for (size_t i = 1; i < counts->links.count; i++) {
		const struct class_histogram_link *link = &counts->links.items[i];

		if (by_ends(link, last))
			*++last = *link;
		else
			last->count += link->count;
	}
	counts->links.count = (size_t)(last + 1 - counts->links.items);
}

int class_histogram_finish(struct class_histogram *histogram, struct labels *labels,
                           struct process *process, struct mlpd_error *error)
{
	vec_each(cycle, &histogram->cycles)
		if (end_cycle(histogram, cycle, error) < 0)
			return -1;
	graph_free(&histogram->spare);
	snapshots_finish(&histogram->snapshots);
	vec_each(snapshot, &histogram->snapshots.all) {
		struct snapshot_histogram *counts =
			&histogram->snapshot_counts.items[snapshot->order];
		uint32_t *found = classes_label(&counts->ids, labels, process, snapshot->walk_ns);

		if (!found)
			return error_memory(error);
		if (counts->rows.count)
			merge_rows(counts, found);
		if (counts->links.count)
			merge_links(counts, found);
		free(found);
		classes_free(&counts->ids);
	}
	return 0;
}

const struct class_histogram_row *class_histogram_find(const struct snapshot_histogram *counts,
                                                       uint32_t label)
{
	struct class_histogram_row key = {.label = label};

	return counts->rows.count ? bsearch(&key, counts->rows.items, counts->rows.count,
	                                    sizeof(key), by_label)
	                          : NULL;
}

void class_histogram_free(struct class_histogram *histogram)
{
	vec_each(counts, &histogram->snapshot_counts) {
		free(counts->rows.items);
		free(counts->links.items);
		classes_free(&counts->ids);
	}
	vec_each(cycle, &histogram->cycles)
		graph_free(&cycle->graph);
	graph_free(&histogram->last);
	graph_free(&histogram->spare);
	free(histogram->snapshot_counts.items);
	free(histogram->cycles.items);
	snapshots_free(&histogram->snapshots);
	*histogram = (struct class_histogram){0};
}

/*
 * The class histogram of every snapshot of one process, counted in a single pass. It keeps a few
 * words for each class of a snapshot, and nothing for an object unless links or a graph are wanted.
 *
 *	struct class_histogram histogram = {.with_links = ...};
 *	class_histogram_add(&histogram, events, count, error);    for each batch, the header first
 *	class_histogram_finish(&histogram, &labels, process, error);
 *	vec_each(snapshot, &histogram.snapshots.all)              in time order
 *		vec_each(row, &class_histogram_of(&histogram, snapshot)->rows)
 *			labels_text(&labels, row->label) ...
 *	class_histogram_free(&histogram);
 */
#ifndef HEAP_HISTOGRAM_H
#define HEAP_HISTOGRAM_H

#include "heap/graph.h"
#include "trace/snapshots.h"

/* All classes of one name. */
struct class_histogram_row {
	uint32_t label;
	uint64_t count, bytes;
	/* With links: how many roots point to objects of this class, and how many of them pin. */
	uint64_t roots, pinning_roots;
};

/* How many references lead from objects of one class to objects of another, or of the same. */
struct class_histogram_link {
	uint32_t from, to; /* labels */
	uint64_t count;
};

struct snapshot_histogram {
	VEC(struct class_histogram_row) rows;   /* by label */
	VEC(struct class_histogram_link) links; /* by `to`, then by `from` */
	struct class_ids ids; /* until class_histogram_finish turns the numbers into labels */
};

/* The GC cycle that a collecting thread is in. */
struct cycle_graph {
	uint64_t gc_cycle;
	size_t snapshot; /* as in struct gc_thread */
	bool done;
	struct graph graph;
};

/* Set `with_links`, or `keeps_last` and perhaps `detail`, or none; and clear the rest. */
struct class_histogram {
	bool with_links; /* costs the time and memory of a graph, for one snapshot after another */
	bool keeps_last;
	enum graph_detail detail;
	/* With `keeps_last`: the unlinked graph of the snapshot that snapshots_pick calls last. */
	struct graph last;
	struct snapshot last_snapshot;
	struct graph spare;
	struct snapshots snapshots;
	VEC(struct snapshot_histogram) snapshot_counts; /* by the order of the snapshots */
	VEC(struct cycle_graph) cycles;                 /* by the number of the GC thread */
};

/* Adds a batch of events of any kinds. Each process needs a histogram of its own. */
int class_histogram_add(struct class_histogram *histogram, const struct mlpd_event *events,
                        size_t count, struct mlpd_error *error);

/*
 * Call once, after the last batch. `labels` is the caller's and gains the names of the classes;
 * histograms that share `labels` have equal labels for equal names. After a failure of either call,
 * the histogram can only be freed.
 */
int class_histogram_finish(struct class_histogram *histogram, struct labels *labels,
                           struct process *process, struct mlpd_error *error);

static inline const struct snapshot_histogram *
class_histogram_of(const struct class_histogram *histogram, const struct snapshot *snapshot)
{
	return &histogram->snapshot_counts.items[snapshot->order];
}

/* NULL if the snapshot has no object of that class. */
const struct class_histogram_row *class_histogram_find(const struct snapshot_histogram *counts,
                                                       uint32_t label);

void class_histogram_free(struct class_histogram *histogram);

#endif

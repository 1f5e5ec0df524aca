/*
 * The objects of every snapshot of one process, counted by class in a single reading. It keeps a
 * few words for each class of a snapshot, and nothing for an object unless it is asked for links or
 * for a graph.
 *
 *	struct class_histogram census = {.with_links = ...};
 *	class_histogram_add(&census, events, count, error);    for each batch, the header first
 *	class_histogram_finish(&census, &labels, names, error);
 *	vec_each(shot, &census.shots.all)              in time order; see trace/shots.h
 *		vec_each(row, &class_histogram_of(&census, shot)->rows)
 *			labels_text(&labels, row->label)->text ...
 *	class_histogram_free(&census);
 */
#ifndef HEAP_HISTOGRAM_H
#define HEAP_HISTOGRAM_H

#include "heap/graph.h"
#include "trace/snapshots.h"

/* All classes of one name. */
struct class_histogram_row {
	uint32_t label;
	uint64_t count, bytes;
	/* With links: the roots that are objects of this class, and those of them that pin. */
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
	struct class_ids
		ids; /* until class_histogram_finish, which makes labels of their numbers */
};

/* The round that a collecting thread is in. */
struct class_histogram_round {
	uint64_t round;
	size_t snapshot; /* as in struct gc_thread */
	bool done;
	struct graph graph;
};

/* Set `with_links`, or `keeps_last` and perhaps `with_offsets`, or none; and clear the rest. */
struct class_histogram {
	bool with_links; /* costs the time and memory of a graph, for one snapshot after another */
	bool keeps_last, with_offsets;
	/* If kept: the graph of what snapshots_pick takes for the last, not yet linked. */
	struct graph last;
	struct snapshot last_snapshot;
	struct graph spare;
	struct snapshots snapshots;
	VEC(struct snapshot_histogram) snapshot_counts; /* by the order of the snapshots */
	VEC(struct class_histogram_round) rounds;       /* by the number of the collector */
};

/* Takes a batch of any events. Another process needs another census. */
int class_histogram_add(struct class_histogram *histogram, const struct mlpd_event *events,
                        size_t count, struct mlpd_error *error);

/*
 * Call once, after the last batch. `labels` is the caller's and gains the names of the classes;
 * censuses that share it have equal labels for equal names. After a failure of either call, the
 * census can only be freed.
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

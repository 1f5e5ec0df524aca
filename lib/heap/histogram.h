/*
 * The objects of every snapshot of one process, counted by class in a single reading. It keeps a
 * few words for each class of a snapshot, and nothing for an object unless it is asked for links or
 * for a graph.
 *
 *	struct census census = {.with_links = ...};
 *	census_note(&census, events, count, error);    for each batch, the header first
 *	census_settle(&census, &labels, names, error);
 *	vec_each(shot, &census.shots.all)              in time order; see trace/shots.h
 *		vec_each(row, &census_of(&census, shot)->rows)
 *			labels_text(&labels, row->label)->text ...
 *	census_free(&census);
 */
#ifndef HEAP_HISTOGRAM_H
#define HEAP_HISTOGRAM_H

#include "heap/graph.h"
#include "trace/snapshots.h"

/* All classes of one name. */
struct census_row {
	uint32_t label;
	uint64_t count, bytes;
	/* With links: the roots that are objects of this class, and those of them that pin. */
	uint64_t roots, pinning_roots;
};

/* How many references lead from objects of one class to objects of another, or of the same. */
struct census_link {
	uint32_t from, to; /* labels */
	uint64_t count;
};

struct census_sheet {
	VEC(struct census_row) rows;   /* by label */
	VEC(struct census_link) links; /* by `to`, then by `from` */
	struct class_ids ids; /* until census_settle, which makes labels of their numbers */
};

/* The round that a collecting thread is in. */
struct census_round {
	uint64_t round;
	size_t shot; /* as in struct collector */
	bool done;
	struct graph graph;
};

/* Set `with_links`, or `keeps_last` and perhaps `with_offsets`, or none; and clear the rest. */
struct census {
	bool with_links; /* costs the time and memory of a graph, for one snapshot after another */
	bool keeps_last, with_offsets;
	/* If kept: the graph of what shots_pick takes for the last, not yet linked. */
	struct graph last;
	struct shot last_shot;
	struct graph spare;
	struct shots shots;
	VEC(struct census_sheet) sheets; /* by the order of the snapshots */
	VEC(struct census_round) rounds; /* by the number of the collector */
};

/* Takes a batch of any events. Another process needs another census. */
int census_note(struct census *census, const struct mlpd_event *events, size_t count,
                struct mlpd_error *error);

/*
 * Call once, after the last batch. `labels` is the caller's and gains the names of the classes;
 * censuses that share it have equal labels for equal names. After a failure of either call, the
 * census can only be freed.
 */
int census_settle(struct census *census, struct labels *labels, struct names *names,
                  struct mlpd_error *error);

static inline const struct census_sheet *census_of(const struct census *census,
                                                   const struct shot *shot)
{
	return &census->sheets.items[shot->order];
}

/* NULL if the snapshot has no object of that class. */
const struct census_row *census_find(const struct census_sheet *sheet, uint32_t label);

void census_free(struct census *census);

#endif

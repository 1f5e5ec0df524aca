/* The classes that keep growing from snapshot to snapshot. */
#ifndef HEAP_LEAKS_H
#define HEAP_LEAKS_H

#include "heap/histogram.h"
#include "heap/paths.h"

struct leak {
	uint32_t label;
	struct class_histogram_row first, last;
	size_t grew, shrank; /* in how many of the steps between snapshots its bytes did so */
	uint64_t largest;    /* growth in one step */
	double score;
	uint32_t path; /* the node of `paths` that holds most of the class's bytes */
};

/* All zero is empty. */
struct leaks {
	VEC(const struct snapshot *) snapshots; /* the complete snapshots of the span */
	VEC(struct leak) all;                   /* the highest score first */
	struct paths paths;
};

/*
 * Scores the classes whose labels are keys of `set`, or all classes if `set` is NULL, over the
 * snapshots from `first` to `last`. The score is the growth in bytes without its largest step, so
 * that a cache which fills once scores 0, times (steps that grew - steps that shrank) / steps.
 */
int leaks_find(struct leaks *leaks, const struct class_histogram *histogram,
               const struct snapshot *first, const struct snapshot *last,
               const struct labels *labels, const struct map *set, struct mlpd_error *error);

/* Finds the main retention path of each leak, in the heap of the last snapshot. */
int leaks_explain(struct leaks *leaks, const struct heap *heap, struct labels *labels,
                  struct mlpd_error *error);

void leaks_free(struct leaks *leaks);

#endif

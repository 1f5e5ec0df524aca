/* The classes that keep growing from snapshot to snapshot. */
#ifndef HEAP_LEAKS_H
#define HEAP_LEAKS_H

#include "heap/histogram.h"
#include "heap/paths.h"

struct leak {
	uint32_t label;
	struct class_histogram_row first, last;
	size_t grew, shrank; /* in bytes, in so many of the steps between snapshots */
	uint64_t largest;    /* growth in one step */
	double score;
	uint32_t way; /* the node of `paths` that holds most of its bytes */
};

/* All zero is empty. */
struct leaks {
	VEC(const struct snapshot *) snapshots; /* the whole ones of the span */
	VEC(struct leak) all;                   /* the highest score first */
	struct paths paths;
};

/*
 * Looks at the snapshots from `first` to `last`, and at the classes whose labels are keys of `set`,
 * or all if it is NULL. The score is the growth in bytes without its largest step, so that a cache
 * which fills once has none, times the share of steps by which it grew more often than it shrank.
 */
int leaks_find(struct leaks *leaks, const struct class_histogram *histogram,
               const struct snapshot *first, const struct snapshot *last,
               const struct labels *labels, const struct map *set, struct mlpd_error *error);

/* Finds what holds each, in the heap of the last snapshot. */
int leaks_explain(struct leaks *leaks, const struct heap *heap, struct labels *labels,
                  struct mlpd_error *error);

void leaks_free(struct leaks *leaks);

#endif

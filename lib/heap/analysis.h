/* The snapshots of a trace: one reading counts them all, and each further one loads a heap. */
#ifndef HEAP_ANALYSIS_H
#define HEAP_ANALYSIS_H

#include "heap/heap.h"
#include "heap/histogram.h"
#include "trace/trace_index.h"

/* Set the first three and clear the rest. */
struct study {
	struct labels *labels; /* stays the caller's, and may serve several studies */
	bool keeps_last;   /* so that the last snapshot can be loaded, once, without another reading
	                    */
	bool with_offsets; /* as in struct graph */
	struct survey survey;
	struct census census;
	struct roots roots;
	size_t process;      /* that has the snapshots */
	struct names *names; /* of that process; NULL if none has any */
};

/* Fails if more than one process has snapshots. */
int study_read(struct study *study, struct feed *feed, struct mlpd_error *error);

/* Fills an empty heap. Rewinds the feed, unless the snapshot was kept. */
int study_load(struct study *study, struct feed *feed, const struct shot *shot, struct heap *heap,
               struct mlpd_error *error);

/*
 * Adds the labels of the classes that match as keys of `set`, whether or not they have objects.
 * Returns how many, or -1 when memory runs out. If none does, tells `why` the nearest names.
 */
int64_t study_match(struct study *study, const char *pattern, struct map *set, struct out *why);

static inline size_t study_number(const struct study *study, const struct shot *shot)
{
	return (size_t)(shot - study->census.shots.all.items);
}

/* Since time zero. */
static inline int64_t study_time_ns(const struct study *study, const struct shot *shot)
{
	return (int64_t)(shot->time_ns - study->names->header.zero_ns);
}

void study_free(struct study *study);

#endif

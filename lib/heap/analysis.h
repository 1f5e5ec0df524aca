/* Finds the heap snapshots of a trace in one pass, and loads each wanted heap in another. */
#ifndef HEAP_ANALYSIS_H
#define HEAP_ANALYSIS_H

#include "heap/heap.h"
#include "heap/histogram.h"
#include "trace/trace_index.h"

/* Set `labels`, `jobs`, `keeps_last` and `detail`, and clear the rest. */
struct heap_analysis {
	struct labels *labels; /* stays the caller's, and may serve several analyses */
	unsigned jobs;         /* as for graph_link */
	bool keeps_last;       /* the last snapshot can be loaded, once, without a second pass */
	enum graph_detail detail;
	struct trace_index index;
	struct class_histogram histogram;
	struct roots roots;
	size_t process_index;    /* of the process that has the snapshots */
	struct process *process; /* that process; NULL if no process has snapshots */
};

/* Fails if more than one process has snapshots. */
int heap_analysis_read(struct heap_analysis *analysis, struct event_source *source,
                       struct mlpd_error *error);

/* Fills an empty heap. Rewinds the source, unless the snapshot was kept. */
int heap_analysis_load(struct heap_analysis *analysis, struct event_source *source,
                       const struct snapshot *snapshot, struct heap *heap,
                       struct mlpd_error *error);

/*
 * Adds the labels of the matching classes as keys of `set`, whether or not they have objects.
 * Returns how many, or -1 when memory runs out. If no class matches, writes the nearest names to
 * `why`.
 */
int64_t heap_analysis_match(struct heap_analysis *analysis, const char *pattern, struct map *set,
                            struct out *why);

static inline size_t heap_analysis_number(const struct heap_analysis *analysis,
                                          const struct snapshot *snapshot)
{
	return (size_t)(snapshot - analysis->histogram.snapshots.all.items);
}

/* Since time zero. */
static inline int64_t heap_analysis_time_ns(const struct heap_analysis *analysis,
                                            const struct snapshot *snapshot)
{
	return (int64_t)(snapshot->time_ns - analysis->process->header.zero_ns);
}

void heap_analysis_free(struct heap_analysis *analysis);

#endif

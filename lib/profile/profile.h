/* A profile is a tree of weighted stacks, added up by name over any number of traces. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "profile/weights.h"
#include "trace/calltree.h"
#include "trace/labels.h"
#include "trace/missing_data.h"
#include "trace/sampling.h"
#include "trace/span_reader.h"

struct profile_options {
	const struct weight *weight; /* NULL: the first weight that any of the traces has */
	struct frame_options frames;
	bool idle, by_thread, offsets;
	bool by_span; /* in a process that has spans, they head each stack, after the thread */
	struct span_request spans;
	bool prefers_wall; /* by default, add the samples of waiting to those of CPU time */
	size_t snapshot;   /* for MEASURE_LIVE: its number in each process, or SNAPSHOTS_LAST */
};

/* What the user may need to be told about the stacks. */
struct profile_remarks {
	uint64_t idle_samples; /* left out of the profile */
	uint64_t open_waits;   /* lock waits still open at the end of the trace */
	bool has_offsets, has_lines, has_spans;
	bool knows_waits;     /* of the idle samples, so they have a weight of their own */
	bool mixed_threads;   /* calls of thread 0, as Mono 4.6 writes those of all threads */
	bool broken_snapshot; /* a snapshot in the profile lacks its start or its end */
	struct missing_data missing;
};

/* When and how the processes that have events of the profile's measure were recorded. */
struct profile_runs {
	size_t count;
	uint64_t start_unix_ns;   /* the earliest start; 0 if unknown */
	uint64_t duration_ns;     /* the sum over processes, each cut to a filter's window */
	struct sampling sampling; /* all zero unless the processes agree */
	bool on_wall, on_cpu;     /* whether any process was sampled on that clock */
	bool estimated;           /* the weights are scaled up from sampled allocations */
};

struct profile {
	struct profile_options options;
	const struct weight *weight; /* NULL until some trace has events for a weight */
	struct calltree tree;
	struct labels labels;
	struct profile_remarks remarks;
	struct profile_runs runs;
	bool chose_wall; /* for `prefers_wall`, and the options were changed to match */
	uint64_t kinds;  /* the kinds of event in the latest source */
	/* For MEASURE_LIVE: if the next source filters allocations, set this to its upstream. */
	struct event_source *unselected;
};

int profile_init(struct profile *profile, const struct profile_options *options,
                 struct mlpd_error *error);

/* Reads the source, twice if need be. After a failure the profile can only be freed. */
int profile_add(struct profile *profile, struct event_source *source, struct mlpd_error *error);

/*
 * Adds the stacks of another tree of labels under `root`, without their weights. Returns the
 * profile's node for each node of that tree, which the caller frees; NULL when memory runs out.
 */
uint32_t *profile_import(struct profile *profile, uint32_t root, const struct calltree *tree,
                         const struct labels *labels);

/* The node's own weight. */
static inline uint64_t profile_weight(const struct profile *profile, const struct node *node)
{
	return profile->weight->counts ? node->count : node->amount;
}

uint64_t profile_total(const struct profile *profile);

/* The number of events, whatever the weight. */
uint64_t profile_count(const struct profile *profile);

void profile_free(struct profile *profile);

#endif

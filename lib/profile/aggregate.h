/* The inner half of profile.c: finds the stack of each event, and adds the event's weight to it. */
#ifndef PROFILE_AGGREGATE_H
#define PROFILE_AGGREGATE_H

#include "profile/live_objects.h"
#include "profile/profile.h"
#include "profile/thread_roots.h"
#include "trace/callstack.h"
#include "trace/native_heap.h"
#include "trace/stack_cache.h"
#include "trace/trace_index.h"

struct aggregator {
	struct profile *profile;
	const struct trace_index *index; /* covers at least the events added so far */
	size_t process_number;           /* in the index */
	struct process *process;         /* NULL on a first pass */
	uint32_t process_node;           /* the parent of all nodes of the current process */
	uint64_t alloc_mean;             /* of the current process */
	struct live *live;               /* of the current process, after aggregator_begin_live */
	struct callstacks stacks;
	struct thread_roots thread_roots; /* with `by_thread`, in a first pass */
	struct stack_cache backtraces;    /* their nodes, keyed by root node and methods */
	struct stack_cache allocs;        /* the nodes of their classes, likewise */
	bool by_span;                     /* in a second pass: the process has spans to show */
	bool ids_vary;                    /* in a second pass: an id has had more than one name */
	struct process *process_names;    /* as `process`, but set in a first pass too */
	struct native_heap native_heap;   /* its sites are nodes, counted from `process_node` */
};

struct aggregator aggregator_create(struct profile *profile, const struct trace_index *index);

/* Begins the process of that number in the index, with empty stacks. */
int aggregator_begin(struct aggregator *aggregator, size_t process_index, bool first_pass,
                     struct mlpd_error *error);

/* For MEASURE_LIVE, after aggregator_begin on the second pass. */
int aggregator_begin_live(struct aggregator *aggregator, struct live *live,
                          struct mlpd_error *error);

int aggregator_add_batch(struct aggregator *aggregator, const struct mlpd_event *events,
                         size_t count, struct mlpd_error *error);

/* Call after the last event of each process that was aggregated. */
int aggregator_end(struct aggregator *aggregator, struct mlpd_error *error);

/* Keeps only the profile's first `count` nodes. Call aggregator_begin before more events. */
void aggregator_truncate(struct aggregator *aggregator, size_t count);

void aggregator_free(struct aggregator *aggregator);

#endif

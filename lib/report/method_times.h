/*
 * Follows each thread through its calls and lock waits, and adds up the calls by method. Unlike a
 * profile, it keeps no tree of stacks, so its memory does not grow with the number of stacks.
 */
#ifndef REPORT_METHOD_TIMES_H
#define REPORT_METHOD_TIMES_H

#include "trace/site.h"

struct report;

struct wait {
	uint64_t thread, start_ns;
	uint64_t object; /* the address at the start, since the object may move */
	uint32_t site;   /* a label */
	struct wait_end end;
};

/* The totals of one method on one thread. */
struct method_totals {
	uint64_t frame; /* with `lane`, the node's key, so that the cache need not read the tree */
	uint32_t lane;
	uint32_t open; /* open frames; under recursion only the outermost adds to the total */
	uint64_t calls, total_ns, self_ns;
};

#define NODE_CACHE_BITS 13

/* All zero is empty. */
struct method_times {
	struct report *report;
	bool reports_returns; /* a section takes them */
	bool by_label;        /* method ids are reused, so nodes hold labels instead */
	bool mixed_threads;   /* there were calls of thread 0, as Mono 4.6 writes all calls */
	struct callstacks stacks;
	size_t lane_count;
	VEC(uint32_t) free_lanes; /* the lanes of ended threads, for new threads to reuse */
	struct calltree tree;     /* a lane node for each live thread, with its methods under it */
	VEC(struct method_totals) totals;
	struct callstack *stack;                   /* of the latest event, or NULL */
	uint32_t node_cache[1 << NODE_CACHE_BITS]; /* direct-mapped by method, for the fast path */
};

/* False when memory runs out. */
bool method_times_begin(struct method_times *times, struct report *report);

int method_times_step(struct method_times *times, const struct mlpd_event *event,
                      struct mlpd_error *error);

/* A fast path for an allocation on the latest event's thread, if that has no open frames. */
static inline bool method_times_take_alloc(struct method_times *times, const struct mlpd_event *e)
{
	struct callstack *stack = times->stack;

	if (e->kind != MLPD_ALLOC || !stack || stack != times->stacks.recent ||
	    stack->thread != e->thread || stack->frames.count ||
	    e->time_ns < MAX(stack->first_ns, stack->last_ns))
		return false;
	stack->last_ns = e->time_ns;
	stack->wait.has_run_on = true;
	return true;
}

/*
 * A fast path for the steps that follow a call at *time_ns, which are most of any large trace.
 * Advances *time_ns, and returns the first step that it leaves to method_times_step.
 */
const struct mlpd_step *method_times_run(struct method_times *times, const struct mlpd_step *step,
                                         const struct mlpd_step *end, uint64_t *time_ns);

/* Closes the frames and the waits that are still open. */
void method_times_end(struct method_times *times);

void method_times_free(struct method_times *times);

#endif

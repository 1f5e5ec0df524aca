/*
 * Follows each thread through its calls and its waits for locks, and adds up the calls by method.
 * Unlike a profile it keeps no tree of stacks, so its memory does not grow with their number.
 */
#ifndef REPORT_METHOD_TIMES_H
#define REPORT_METHOD_TIMES_H

#include "trace/site.h"

struct report;

struct wait {
	uint64_t thread, start_ns;
	uint64_t object; /* at the start, since it may move */
	uint32_t site;   /* a label */
	struct wait_end end;
};

/* The figures of a node of the tree. */
struct method_totals {
	uint64_t calls, self_ns, total_ns;
	uint64_t open; /* frames; under recursion only the outermost adds to the total */
};

/* All zero is idle. */
struct method_times {
	struct report *report;
	void (*on_return)(struct report *report, const struct frame *frame); /* or NULL */
	void (*on_wait)(struct report *report, const struct wait *wait);
	bool by_label;      /* ids are reused, so nodes have labels in their place */
	bool mixed_threads; /* there were calls of thread 0, as Mono 4.6 writes those of all */
	struct callstacks stacks;
	size_t lane_count;
	VEC(uint32_t) free_lanes; /* of threads that have ended, for the next ones to take over */
	struct calltree tree;     /* a node for each lane, and under it one for each method */
	VEC(struct method_totals) spent;
	struct callstack *stack; /* of the latest event, or NULL */
};

/* False when memory runs out. */
bool method_times_begin(struct method_times *walk, struct report *report,
                        void (*on_return)(struct report *report, const struct frame *frame),
                        void (*on_wait)(struct report *report, const struct wait *wait));

int method_times_step(struct method_times *walk, const struct mlpd_event *event,
                      struct mlpd_error *error);

/*
 * A short cut through the steps that follow a call at *time_ns, which are most of any large trace.
 * Moves that time on, and returns the first step that it leaves to method_times_step.
 */
const struct mlpd_step *method_times_run(struct method_times *walk, const struct mlpd_step *step,
                                         const struct mlpd_step *end, uint64_t *time_ns);

/* Closes the frames and the waits that are still open. */
void method_times_end(struct method_times *walk);

void method_times_free(struct method_times *walk);

#endif

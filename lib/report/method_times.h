/*
 * Follows each thread through its calls and its waits for locks, and adds up the calls by method.
 * Unlike a profile it keeps no tree of stacks, so its memory does not grow with their number.
 */
#ifndef REPORT_METHOD_TIMES_H
#define REPORT_METHOD_TIMES_H

#include "trace/calltree.h"
#include "trace/lock_waits.h"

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
	struct stacks stacks;
	/* Nodes, by a stack's `root_node` less 1. The next thread takes over from one that ended.
	 */
	VEC(uint32_t) lanes;
	VEC(uint32_t) free_lanes;
	struct calltree tree; /* a node for each lane, and under it one for each method */
	VEC(struct method_totals) spent;
	struct stack *stack; /* of the latest event; its `wait_node` is 1 + the site of a wait */
};

/* The stack of an event: its backtrace, or else the thread's open frames. */
struct stack_view {
	const uint64_t *methods;
	const struct frame *frames;
	size_t depth;
	uint64_t time_ns;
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

/* For the event of the latest step. */
struct stack_view method_times_trail(const struct method_times *walk,
                                     const struct mlpd_event *event);

/* Counted from the innermost. */
static inline struct frame stack_view_frame(const struct stack_view *trail, size_t index)
{
	index = trail->depth - 1 - index;
	return trail->frames ? trail->frames[index]
	                     : (struct frame){.method = trail->methods[index], trail->time_ns};
}

void method_times_free(struct method_times *walk);

#endif

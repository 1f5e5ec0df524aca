/* What became of a wait for a lock whose end is not in the trace. */
#ifndef TRACE_LOCK_WAITS_H
#define TRACE_LOCK_WAITS_H

#include "trace/callstack.h"
#include "trace/event_source.h"
#include "trace/threads.h"

#define STILL_WAITING "still waiting"

enum wait_outcome {
	WAIT_ENDED,        /* by an event of its own */
	WAIT_END_LOST,     /* the thread ran on, so the end was not recorded; it has no length */
	WAIT_THREAD_ENDED, /* it lasts as long as its thread */
	WAIT_STILL_ON      /* it lasts to the end of the trace, as in a deadlock */
};

struct wait_end {
	enum wait_outcome outcome;
	uint64_t time_ns; /* never before the wait began */
};

/* Takes each event that the stack's thread did itself. A filter makes up leaves, so those tell
 * nothing. */
static inline void lock_wait_on_event(struct stack *stack, const struct mlpd_event *event)
{
	if (event->kind == MLPD_MONITOR)
		stack->ran_on = false;
	else if (KIND_BIT(event->kind) &
	         (KIND_BIT(MLPD_ENTER) | KIND_BIT(MLPD_ALLOC) | KIND_BIT(MLPD_THROW)))
		stack->ran_on = true;
}

/* For the wait that began at the stack's wait_ns, when its thread ends at that time. */
struct wait_end lock_wait_end_with_thread(const struct stack *stack, uint64_t time_ns);

/* The same after the last event of the process, which is at that time. The threads are settled. */
struct wait_end lock_wait_end_with_trace(const struct stack *stack, struct threads *threads,
                                         uint64_t last_ns);

#endif

#include "trace/lock_waits.h"

static struct wait_end end_at(const struct stack *stack, enum wait_outcome outcome,
                              uint64_t time_ns)
{
	if (stack->ran_on)
		return (struct wait_end){WAIT_END_LOST, stack->wait_ns};
	return (struct wait_end){outcome, time_ns > stack->wait_ns ? time_ns : stack->wait_ns};
}

struct wait_end lock_wait_end_with_thread(const struct stack *stack, uint64_t time_ns)
{
	return end_at(stack, WAIT_THREAD_ENDED, time_ns);
}

/* A thread's end can be missing, or reach the file before its last buffer does. */
struct wait_end lock_wait_end_with_trace(const struct stack *stack, struct threads *threads,
                                         uint64_t last_ns)
{
	struct thread thread = threads_at(threads, stack->thread, stack->wait_ns);

	return thread.last_ns <= last_ns ? end_at(stack, WAIT_THREAD_ENDED, thread.last_ns)
	                                 : end_at(stack, WAIT_STILL_ON, last_ns);
}

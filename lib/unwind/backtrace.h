/*
 * Captures the calling thread's managed stack with the agent's unwinder, or else with Mono's slow
 * walk.
 */
#ifndef UNWIND_BACKTRACE_H
#define UNWIND_BACKTRACE_H

#include "agent/thread.h"

/*
 * Walking and naming can load classes, which raises events in turn. Such nested events get no
 * stack.
 */
static inline bool backtrace_is_wanted(const struct agent_thread *thread)
{
	return agent.backtraces && atomic_load_explicit(&agent.running, memory_order_relaxed) &&
	       !thread->walking;
}

/*
 * Gives the event a backtrace, if the settings ask for backtraces. It is valid until the thread's
 * next backtrace.
 */
void backtrace_capture(struct agent_thread *thread, struct mlpd_event *event,
                       struct mlpd_stack *stack);

/* The two halves of backtrace_capture, for a caller that runs the unwinder itself. */
struct mlpd_stack backtrace_of_frames(struct agent_thread *thread,
                                      const struct encoded_stack *frames);
struct mlpd_stack backtrace_by_mono(struct agent_thread *thread);

/* Reverses leaf-first frames into a stack. A frame beyond `maxframes` becomes METHOD_TRUNCATED. */
struct mlpd_stack backtrace_finish(uint64_t *frames, size_t count);

/* For the option `check`: compares the result of `unwind` (NULL if it failed) with Mono's walk. */
void backtrace_check(struct agent_thread *thread, const struct encoded_stack *frames);
void backtrace_report(void);

#endif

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

/* Reverses leaf-first frames into a stack. A frame beyond `maxframes` becomes METHOD_TRUNCATED. */
struct mlpd_stack backtrace_finish(uint64_t *frames, size_t count);

/* For the option `check`: compares the result of `unwind` (NULL if it failed) with Mono's walk. */
void backtrace_check(struct agent_thread *thread, const struct encoded_stack *frames);
void backtrace_report(void);

/* The first half of backtrace_capture: runs the agent's unwinder. False if Mono must walk. */
static ALWAYS_INLINE bool backtrace_unwind(struct agent_thread *thread, enum mlpd_kind kind,
                                           struct encoded_stack *frames)
{
	thread->walking = true;

	/* For a fault in managed code, Mono fakes a call whose frame size is wrong. */
	bool found = CAN_UNWIND && unwind(&thread->unwinder, UNWIND_CALLER, frames) &&
	             (kind != MLPD_THROW || unwind_found_throw(&thread->unwinder));
	if (unlikely(agent.settings.check))
		backtrace_check(thread, found ? frames : NULL);
	thread->walking = false;
	return found;
}

/* The second half: makes a stack of the unwinder's frames or, if they are NULL, by Mono's walk. */
struct mlpd_stack backtrace_stack(struct agent_thread *thread, const struct encoded_stack *frames);

#endif

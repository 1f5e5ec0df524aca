/* The calling thread's managed stack by the quick walk, or else by Mono's slow one. */
#ifndef UNWIND_BACKTRACE_H
#define UNWIND_BACKTRACE_H

#include "agent/thread.h"

/* Walking and naming can load classes, which raises events in turn. Those get no stack. */
static inline bool backtrace_is_wanted(const struct agent_thread *thread)
{
	return agent.backtraces && atomic_load_explicit(&agent.running, memory_order_relaxed) &&
	       !thread->walking;
}

/* Gives the event a backtrace, if the settings want one. It lasts until the thread's next. */
void backtrace_take(struct agent_thread *thread, struct mlpd_event *event,
                    struct mlpd_stack *stack);

/* The two ways of backtrace_take, for a caller that tries the quick walk itself. */
struct mlpd_stack backtrace_of_frames(struct agent_thread *thread,
                                      const struct encoded_stack *frames);
struct mlpd_stack backtrace_by_mono(struct agent_thread *thread);

/* Turns frames from the leaf into a stack. One frame more than `maxframes` becomes a mark. */
struct mlpd_stack backtrace_finish(uint64_t *frames, size_t count);

/* For the option `check`: compares what `unwind` found, or NULL if it failed, with Mono's walk. */
void backtrace_check(struct agent_thread *thread, const struct encoded_stack *frames);
void backtrace_report(void);

#endif

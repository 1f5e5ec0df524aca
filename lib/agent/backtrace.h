/* The calling thread's managed stack by Mono's own walk: slow, but right on any machine. */
#ifndef AGENT_BACKTRACE_H
#define AGENT_BACKTRACE_H

#include "agent/thread.h"

/* Gives the event a backtrace, if the settings want one. It lasts until the thread's next. */
void backtrace_take(struct thread *thread, struct mlpd_event *event, struct mlpd_stack *stack);

/* Turns frames from the leaf into a stack. One frame more than `maxframes` becomes a mark. */
struct mlpd_stack backtrace_finish(uint64_t *frames, size_t count);

/* For the option `check`: compares what `unwind` found, or NULL if it failed, with Mono's walk. */
void backtrace_check(struct thread *thread, const struct quick_frames *frames);
void backtrace_report(void);

#endif

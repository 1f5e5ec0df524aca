/* The agent's state for each thread. The state is mapped, so only the pages in use take memory. */
#ifndef AGENT_THREAD_H
#define AGENT_THREAD_H

#include "agent/clock.h"
#include "agent/poisson_sampler.h"
#include "agent/stream.h"
#include "runtime/annotations.h"
#include "unwind/unwind.h"

struct open_call {
	MonoMethod *method;
	uint32_t id;
};

/* Has room at the root for METHOD_TRUNCATED, and for the state of a sampled thread. */
typedef uint64_t frame_list[SETTINGS_MAX_FRAMES + 3];

struct agent_thread {
	struct stream events;
	uint64_t last_ns;
	uint32_t epoch; /* the value of agent.epoch that the thread has caught up with */
	size_t depth;   /* open calls; can exceed the length of `calls` */
	struct poisson_sampler objects, blocks;
	bool sampled_last_block;
	bool walking;
	bool waits_for_lock; /* and the start of the wait is in the trace */
	struct stream names;
	struct unwinder unwinder, mixed; /* for managed stacks; for the stacks of native blocks */
	frame_list backtrace;
	uint32_t offsets[SETTINGS_MAX_FRAMES + 2]; /* of the frames in Mono's own walk */
	struct open_call calls[MLPD_MAX_FRAMES];
};

/* NULL until the thread's first event. */
extern THREAD_LOCAL struct agent_thread *thread_current;

/* The thread's destructors have run, so nothing would free the result of another thread_create. */
extern THREAD_LOCAL bool thread_ended;

bool thread_init(void);

struct agent_thread *thread_create(void);
void thread_destroy(void);

/* NULL if nothing can be recorded any more. */
static inline struct agent_thread *thread_self(void)
{
	struct agent_thread *thread = thread_current;

	return thread ? thread : thread_create();
}

/*
 * In calls.c. Writes leave events for the open calls at the time when recording stopped, and enter
 * events at the time when recording started again.
 */
void calls_catch_up(struct agent_thread *thread);

static inline bool thread_records(struct agent_thread *thread)
{
	if (unlikely(thread->epoch != atomic_load_explicit(&agent.epoch, memory_order_acquire)))
		calls_catch_up(thread);
	return thread->epoch & 1;
}

/* Like thread_self, but also NULL while recording is stopped. */
static inline struct agent_thread *thread_recording(void)
{
	struct agent_thread *thread = thread_self();

	return thread && thread_records(thread) ? thread : NULL;
}

/* Keeps the thread's time from going back, as it could on a processor whose counter lags. */
static inline uint64_t thread_at(struct agent_thread *thread, uint64_t time_ns)
{
	return thread->last_ns = MAX(time_ns, thread->last_ns);
}

static inline uint64_t thread_now(struct agent_thread *thread)
{
	return thread_at(thread, clock_ns());
}

/* Writes the event with the current time and, unless the event names a thread, this thread's id. */
void thread_put(struct agent_thread *thread, struct mlpd_event *event);

/*
 * Like thread_put, for an event that defines a name. Names are written while recording is stopped
 * too.
 */
void thread_put_name(struct mlpd_event *event);

/* Writes an annotation among the names. */
void thread_annotate(const struct annotation *annotation);

#endif

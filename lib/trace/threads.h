/* Tells threads apart, although the system reuses the id of a thread that has ended. */
#ifndef TRACE_THREADS_H
#define TRACE_THREADS_H

#include "base/intern.h"
#include "base/out.h"
#include "base/time_map.h"
#include "mlpd.h"

#define UNKNOWN_THREAD "[unknown thread]"

/* A thread instance: one user of an id. The instances of an id cover all time, without a gap. */
struct thread {
	uint64_t id;
	uint64_t first_ns, last_ns;
	const char *name; /* the thread's last name, or NULL */
	size_t ordinal;   /* from 1, among the instances of the id */
};

/* All zero is empty. */
struct threads {
	bool has_lifetimes; /* else only a new name shows that the id was reused */
	struct intern names;
	struct time_map steps;     /* starts, ends and names, as the trace gives them */
	struct time_map lifetimes; /* indexes into `all`; built by threads_finish */
	VEC(struct thread) all;
	VEC(uint64_t) ids;
	bool is_finished;
};

/* Adds a thread's start, end or name. False when memory runs out. */
bool threads_add_event(struct threads *threads, const struct mlpd_event *event);

/* Call after threads_add_event and before the next look-up. False when memory runs out. */
bool threads_finish(struct threads *threads);

struct thread threads_at(struct threads *threads, uint64_t id, uint64_t time_ns);

/* The event's thread, or 0 for a sample taken by perf events, whose id means nothing. */
static inline uint64_t thread_of(const struct mlpd_event *event)
{
	return event->kind == MLPD_SAMPLE && event->flags & MLPD_HAS_STAMP ? 0 : event->thread;
}

/* Appends the name, else "thread 0x7f12 #2", else "unknown thread". */
void thread_format(const struct thread *thread, struct out *out);

void threads_free(struct threads *threads);

#endif

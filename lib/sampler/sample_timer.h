/*
 * The timers that send a thread the sampling signal: a perf event, a CPU timer, or both. Each fires
 * only as the thread returns to user code, so no signal can interrupt a system call. Only the
 * sampling thread calls these functions, since the descriptors are in its private table.
 */
#ifndef SAMPLER_SAMPLE_TIMER_H
#define SAMPLER_SAMPLE_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* SIGURG does not queue, and is ignored after exec or if the program resets the handler. */
#define SAMPLE_SIGNAL SIGURG

/* A zeroed struct is a disarmed timer. */
struct sample_timer {
	/* A perf event, which is exact but sees only the time outside the kernel. */
	_Atomic bool has_event;
	int event;
	_Atomic bool is_one_shot; /* the event has yet to fire its one signal */
	_Atomic uint64_t stride;  /* periods between signals, once the event repeats */
	bool is_event_dropped;    /* by sample_timer_drop_event */

	/* A CPU timer, which sees all time but fires only at the kernel's own tick. */
	bool has_timer;
	timer_t timer;
};

extern struct sample_timers {
	bool have_events;   /* threads get perf events */
	bool ticks_suffice; /* for CPU time: the kernel ticks at least once in a period */
	size_t armed;       /* how many threads have armed timers */
	size_t limit;       /* how many the resource limits of the process allow */
} sample_timers;

/* Call on the sampling thread, after descriptors_isolate has succeeded or failed. */
void sample_timers_init(void);

static inline bool sample_timer_is_armed(const struct sample_timer *timer)
{
	return timer->has_event || timer->has_timer;
}

/*
 * When sampling CPU time, the perf event fires once, after `first_ns`, and then waits for
 * sample_timer_repeat.
 */
void sample_timer_arm(struct sample_timer *timer, pid_t tid, uint64_t first_ns);
void sample_timer_repeat(struct sample_timer *timer, uint64_t stride);

/* For wall time: makes the perf event fire once, as soon as the thread runs user code. */
void sample_timer_fire_soon(struct sample_timer *timer);

/* Closes the perf event, and leaves the samples to the CPU timer until the next arming. */
void sample_timer_drop_event(struct sample_timer *timer);

void sample_timer_disarm(struct sample_timer *timer);

#endif

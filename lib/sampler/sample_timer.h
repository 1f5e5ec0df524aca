/*
 * The clocks that send a thread the sampling signal. Each fires only as the thread goes back to its
 * own code, so no signal can interrupt a system call. Only the monitor thread calls these, since
 * the descriptors are in its table.
 */
#ifndef SAMPLER_SAMPLE_TIMER_H
#define SAMPLER_SAMPLE_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* It does not queue, and it is ignored after exec or if the program resets it. */
#define SAMPLE_SIGNAL SIGURG

/* All zero has no clock. */
struct sample_timer {
	/* A perf event, which is exact but sees only the time outside the kernel. */
	_Atomic bool has_event;
	int event;
	_Atomic bool is_one_shot; /* the event has yet to fire its one signal */
	_Atomic uint64_t stride;  /* once it repeats: the periods from one signal to the next */

	/* A CPU timer, which sees all time but fires only at the kernel's own tick. */
	bool has_timer;
	timer_t timer;
};

/* Call on the monitor thread, once it has its own descriptors or has failed to get them. */
void sample_timers_init(void);

/* Whether threads get perf events. */
bool sample_timers_have_events(void);

/* How many threads have clocks, and how many may. The limits of the process decide that. */
size_t sample_timers_armed(void);
size_t sample_timers_limit(void);

static inline bool sample_timer_is_armed(const struct sample_timer *timer)
{
	return timer->has_event || timer->has_timer;
}

/* For CPU time, the event fires once, after `first_ns`, and then waits for sample_timer_repeat. */
void sample_timer_arm(struct sample_timer *timer, pid_t tid, uint64_t first_ns);
void sample_timer_repeat(struct sample_timer *timer, uint64_t stride);

/* For wall time: has the event fire once, as soon as the thread runs its own code. */
void sample_timer_fire_soon(struct sample_timer *timer);

void sample_timer_disarm(struct sample_timer *timer);

#endif

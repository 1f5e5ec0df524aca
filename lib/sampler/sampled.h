/*
 * The threads that are sampled, which are all those of the process. A thread's clock decides how
 * many samples it gets, and a signal only tells where it is. So a lost signal loses no time.
 */
#ifndef SAMPLER_SAMPLED_H
#define SAMPLER_SAMPLED_H

#include "agent/stream.h"
#include "base/monotonic.h"
#include "sampler/sample_timer.h"
#include "sampler/tasks.h"

/* The stack of a blocked thread, which stays right for as long as its CPU clock stands still. */
struct resting_stack {
	bool is_valid, is_cut;
	uint64_t cpu_ns;
	struct mlpd_sample sample; /* with no address if the stack could not be had */
	VEC(uint64_t) words;       /* that the sample points into */
};

/* A thread runs undisturbed for this many times as long as its samples take. */
#define SAMPLED_REST_PER_COST 4

struct sampled_thread {
	pid_t tid;
	struct sample_timer timer;
	_Atomic uint64_t owed;     /* wall samples that wait for the thread's next signal */
	_Atomic uint64_t heard_ns; /* its CPU clock, as of its latest signal */
	_Atomic uint64_t walk_ns;  /* a running mean of what its walks take */

	/* The fields up to the stream belong to whoever has set `busy`. */
	_Atomic bool busy;
	uint64_t due_ns;   /* of the next sample: on its CPU clock, or else on the wall clock */
	uint64_t user_ns;  /* of its ticks in its own code, as of the timer's latest signal */
	uint64_t deferred; /* periods that the event has signalled, and that have no sample yet */
	uint64_t rest_until_ns; /* no sample is taken before, since the last one took so long */
	uint64_t last_ns;       /* of its latest sample, or 0 */
	struct stream stream;

	/* The rest is the monitor's. */
	bool needs_name;  /* Mono does not know it */
	uint64_t seen_ns; /* its CPU clock, as of the latest census */
	uint64_t owed_since_ns;
	struct resting_stack resting;
};

static inline uint64_t sampled_period_ns(void)
{
	return NS_PER_SECOND / agent.settings.hz;
}

/* Without perf events only the kernel's tick can find a thread, so its time is counted in ticks. */
static inline bool sampled_read_clock(pid_t tid, uint64_t *cpu_ns)
{
	return task_read_clock(
		tid, sample_timers_have_events() ? TASK_CLOCK_EXACT : TASK_CLOCK_TICKS, cpu_ns);
}

/* How many periods a signal must stand for, so that the thread has its rest. */
uint64_t sampled_stride(const struct sampled_thread *thread);

/* Only the monitor adds and removes. It removes a thread only after that has gone. */
struct sampled_thread *sampled_add(pid_t tid, uint64_t id);
void sampled_remove(struct sampled_thread *thread);

/* The calls from here on are safe in a signal handler. */

/* NULL if there is none. */
struct sampled_thread *sampled_find(pid_t tid);

/* False if another has it. Nobody waits for this lock. */
bool sampled_lock(struct sampled_thread *thread);
void sampled_unlock(struct sampled_thread *thread);

/* How many samples are due when the thread's clock shows this time. */
uint64_t sampled_due(const struct sampled_thread *thread, uint64_t clock_time_ns);

/* The same, and they are due no longer. */
uint64_t sampled_take_due(struct sampled_thread *thread, uint64_t clock_time_ns);

/* Writes the sample `count` times, the last at `time_ns`. Hold the lock. */
void sampled_write(struct sampled_thread *thread, const struct mlpd_sample *sample, bool is_cut,
                   uint64_t count, uint64_t time_ns);

/* The same for time in which the thread's stack was not seen. */
void sampled_write_unseen(struct sampled_thread *thread, uint64_t count, uint64_t time_ns);

/* Writes as unseen all that is due at this reading of its CPU clock, or is owed. */
void sampled_settle(struct sampled_thread *thread, uint64_t cpu_ns, uint64_t time_ns);

#endif

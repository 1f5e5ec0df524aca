/*
 * The sampler's state for each thread of the process. A thread's clock decides how many samples the
 * thread gets, and a signal only supplies the stack. So a lost signal loses no time.
 */
#ifndef SAMPLER_SAMPLED_H
#define SAMPLER_SAMPLED_H

#include "agent/stream.h"
#include "base/monotonic.h"
#include "sampler/sample_timer.h"
#include "sampler/tasks.h"

/*
 * The cached stack of a blocked thread, which stays valid while the thread's CPU clock stands
 * still.
 */
struct blocked_stack {
	bool is_valid, is_cut;
	uint64_t cpu_ns;
	struct mlpd_sample sample; /* has no address if the stack could not be read */
	VEC(uint64_t) words;       /* the storage that `sample` points into */
};

/* A thread runs undisturbed for this many times as long as its samples take. */
#define SAMPLED_REST_PER_COST 4

struct sampled_thread {
	pid_t tid;
	struct sample_timer timer;
	/* Wall samples that wait for the thread's next signal: it was running, or ready to. */
	_Atomic uint64_t owed, owed_ready;
	_Atomic uint64_t signalled_ns; /* the thread's CPU clock at its latest signal */
	_Atomic uint64_t walk_ns;      /* running mean of the time that a stack walk takes */
	_Atomic bool switches_often;   /* so that a perf event would cost it too much */

	/* The fields from here to `stream` belong to the thread that has set `busy`. */
	_Atomic bool busy;
	uint64_t due_ns;        /* the next CPU sample's time, on the thread's CPU clock */
	uint64_t user_ns;       /* the thread's user ticks at the CPU timer's latest signal */
	uint64_t deferred;      /* periods that the perf event has signalled, with no sample yet */
	uint64_t rest_until_ns; /* throttling: no sample is taken before this CPU time */
	uint64_t last_ns;       /* time of the latest sample, or 0 */
	uint64_t switches, switches_ns; /* its context switches, and its CPU time at that count */
	struct stream stream;

	/* Only the sampling thread uses the remaining fields. */
	bool needs_name;      /* Mono does not know the thread, so will not name it */
	uint64_t scanned_ns;  /* the thread's CPU clock at the latest thread scan */
	uint64_t tick_due_ns; /* the next wall sample's time, on the monotonic clock */
	uint64_t owed_since_ns;
	int64_t credit_ns; /* CPU time that no wall sample has counted as running yet */
	struct blocked_stack cached;
};

static inline uint64_t sampled_period_ns(void)
{
	return NS_PER_SECOND / agent.settings.hz;
}

static inline uint64_t sampled_tick_ns(void)
{
	return NS_PER_SECOND / agent.settings.wait_hz;
}

/* Without perf events only a kernel tick can interrupt a thread, so CPU time counts in ticks. */
static inline bool sampled_read_clock(pid_t tid, uint64_t *cpu_ns)
{
	return task_read_clock(tid, sample_timers.have_events ? TASK_CLOCK_EXACT : TASK_CLOCK_TICKS,
	                       cpu_ns);
}

/* How many periods one signal must stand for, to keep to SAMPLED_REST_PER_COST. */
uint64_t sampled_stride(const struct sampled_thread *thread);

/* Only the sampling thread adds and removes threads. It removes only threads that have exited. */
struct sampled_thread *sampled_add(pid_t tid, uint64_t id);
void sampled_remove(struct sampled_thread *thread);

/* The functions from here on are safe in a signal handler. */

/* NULL if the thread has not been added. */
struct sampled_thread *sampled_find(pid_t tid);

/* A try-lock: false if another thread holds the lock. */
bool sampled_lock(struct sampled_thread *thread);
void sampled_unlock(struct sampled_thread *thread);

/* How many samples are due when the thread's clock shows this time. */
uint64_t sampled_due(const struct sampled_thread *thread, uint64_t clock_time_ns);

/* Like sampled_due, and advances `due_ns` past those samples. */
uint64_t sampled_consume_due(struct sampled_thread *thread, uint64_t clock_time_ns);

/* Writes the sample `count` times, the last at `time_ns`. Hold the lock. */
void sampled_write(struct sampled_thread *thread, const struct mlpd_sample *sample, bool is_cut,
                   uint64_t count, uint64_t time_ns);

/* Like sampled_write, if the thread's stack was not captured. `state` is as for walker_finish. */
void sampled_write_stackless(struct sampled_thread *thread, uint32_t state, uint64_t count,
                             uint64_t time_ns);

/* Writes, without a stack, all samples that are due at this CPU time or are owed. */
void sampled_flush(struct sampled_thread *thread, uint64_t cpu_ns, uint64_t time_ns);

#endif

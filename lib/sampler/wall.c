/*
 * Finds the state of each thread at each tick of the wall clock. Blocked threads are sampled from
 * outside, and the others by a signal. Beside CPU samples, running threads get no wall samples.
 */
#include "sampler/wall.h"

#include "agent/descriptors.h"
#include "agent/methods.h"
#include "sampler/thread_scan.h"
#include "sampler/walker.h"

/* Samples wait this long for the stack of a thread that was found running. */
#define MAX_OWED_NS NS_PER_SECOND

/* How many ticks' worth of CPU time a thread can have in hand, or be short of. */
#define MAX_CREDIT_TICKS 2

static uint64_t tick_ns, tick_time_ns; /* on the monotonic clock; on the event clock */

static void cache_stack(struct blocked_stack *cached, struct walker *walker)
{
	struct mlpd_sample sample = walker_finish(walker, METHOD_BLOCKED);

	if (!vec_reserve(&cached->words, sample.count + sample.stack.depth))
		return;

	uint64_t *ips = cached->words.items, *methods = ips + sample.count;
	sample.ips = memcpy(ips, sample.ips, sample.count * sizeof(*ips));
	sample.stack.methods =
		memcpy(methods, sample.stack.methods, sample.stack.depth * sizeof(*methods));
	cached->sample = sample;
	cached->is_cut = walker->is_cut;
}

/*
 * False if the thread runs or waits for a core. Otherwise brings the thread's cached stack up to
 * date.
 */
static bool is_blocked(struct sampled_thread *thread, uint64_t cpu_ns)
{
	struct blocked_stack *cached = &thread->cached;
	bool has_run = cpu_ns != cached->cpu_ns;
	uintptr_t pc, sp;

	if (cached->is_valid && !has_run)
		return true;
	cached->is_valid = false;
	cached->cpu_ns = cpu_ns;
	cached->sample.count = 0;

	enum task_state state =
		descriptors_are_isolated ? task_state(thread->tid, &pc, &sp) : TASK_UNKNOWN;
	struct walker *walker = state == TASK_BLOCKED ? walker_acquire(NULL) : NULL;
	if (!walker)
		return state == TASK_UNKNOWN && !has_run;
	if (CAN_UNWIND) {
		walk_blocked(walker, pc, sp);
		cache_stack(cached, walker);
	}
	walker_release(walker);

	/* A thread that has woken meanwhile may have changed its stack during the walk. */
	cached->is_valid =
		task_read_clock(thread->tid, TASK_CLOCK_EXACT, &cpu_ns) && cpu_ns == cached->cpu_ns;
	return cached->is_valid;
}

static void write_cached_stack(struct sampled_thread *thread, uint64_t count)
{
	if (thread->cached.sample.count)
		sampled_write(thread, &thread->cached.sample, thread->cached.is_cut, count,
		              tick_time_ns);
	else
		sampled_write_stackless(thread, METHOD_BLOCKED, count, tick_time_ns);
}

/*
 * How many of the samples of a thread that is not blocked are of running. A clock that advances
 * shows that the thread runs. One that does not may only have made way for the sampling thread, so
 * then the thread counts as running for as long as its CPU time pays for that.
 */
static uint64_t count_running(struct sampled_thread *thread, uint64_t count, uint64_t cpu_ns)
{
	int64_t period_ns = (int64_t)sampled_tick_ns();
	uint64_t paid = (uint64_t)MAX((thread->credit_ns + period_ns / 2) / period_ns, 0), later_ns;
	bool runs = task_read_clock(thread->tid, TASK_CLOCK_EXACT, &later_ns) && later_ns != cpu_ns;
	uint64_t running = MIN(count, MAX(paid, runs));

	thread->credit_ns -= (int64_t)running * period_ns;
	return running;
}

static uint64_t consume_ticks(struct sampled_thread *thread)
{
	uint64_t count = (tick_ns - thread->tick_due_ns) / sampled_tick_ns() + 1;

	thread->tick_due_ns += count * sampled_tick_ns();
	return count;
}

static void owe(struct sampled_thread *thread, uint64_t count, uint64_t cpu_ns)
{
	uint64_t running = count_running(thread, count, cpu_ns);

	thread->owed_ready += count - running;
	if (agent.settings.sampler != SAMPLER_WALL)
		return;
	thread->owed += running;
	thread_scan_arm(thread);
	sample_timer_fire_soon(&thread->timer);
}

static void visit(struct sampled_thread *thread)
{
	int64_t most_ns = MAX_CREDIT_TICKS * (int64_t)sampled_tick_ns();
	uint64_t cpu_ns;

	if (agent_owns_thread(thread->stream.thread) || tick_ns < thread->tick_due_ns ||
	    !task_read_clock(thread->tid, TASK_CLOCK_EXACT, &cpu_ns))
		return;
	thread->credit_ns = MAX(MIN(thread->credit_ns, most_ns), -most_ns) +
	                    (int64_t)(cpu_ns - thread->cached.cpu_ns);

	uint64_t count = consume_ticks(thread);
	if (!thread->owed && !thread->owed_ready)
		thread->owed_since_ns = tick_ns;

	bool is_overdue = tick_ns - thread->owed_since_ns > MAX_OWED_NS;
	if (is_blocked(thread, cpu_ns) && sampled_lock(thread)) {
		if (is_overdue)
			count += atomic_exchange(&thread->owed, 0) +
			         atomic_exchange(&thread->owed_ready, 0);
		write_cached_stack(thread, count);
		sampled_unlock(thread);
		return;
	}
	owe(thread, count, cpu_ns);
	if (is_overdue && agent.settings.sampler == SAMPLER_WALL &&
	    !sample_timer_is_armed(&thread->timer))
		sampled_flush(thread, cpu_ns, tick_time_ns);
}

void wall_tick(void)
{
	tick_ns = monotonic_ns();
	tick_time_ns = clock_ns();
	thread_scan_each(visit);
}

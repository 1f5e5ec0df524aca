/* Samples blocked threads from outside, and has running threads signalled. */
#include "sampler/wall.h"

#include "agent/descriptors.h"
#include "sampler/thread_scan.h"
#include "sampler/walker.h"

/* Samples wait this long for the stack of a thread that was found running. */
#define MAX_OWED_NS NS_PER_SECOND

static uint64_t tick_ns, tick_time_ns; /* on the monotonic clock; on the event clock */

static void cache_stack(struct blocked_stack *cached, struct walker *walker)
{
	struct mlpd_sample sample = walker_finish(walker);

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
		sampled_write_stackless(thread, count, tick_time_ns);
}

/* For wall time only the sampling thread uses `due_ns`, so that field needs no lock. */
static void visit(struct sampled_thread *thread)
{
	uint64_t cpu_ns;

	if (agent_owns_thread(thread->stream.thread) || !sampled_due(thread, tick_ns) ||
	    !task_read_clock(thread->tid, TASK_CLOCK_EXACT, &cpu_ns))
		return;

	bool blocked = is_blocked(thread, cpu_ns);
	uint64_t count = sampled_consume_due(thread, tick_ns);
	if (!thread->owed)
		thread->owed_since_ns = tick_ns;
	if (blocked && sampled_lock(thread)) {
		if (tick_ns - thread->owed_since_ns > MAX_OWED_NS)
			count += atomic_exchange(&thread->owed, 0);
		write_cached_stack(thread, count);
		sampled_unlock(thread);
		return;
	}
	thread->owed += count;
	thread_scan_arm(thread);
	sample_timer_fire_soon(&thread->timer);
	if (tick_ns - thread->owed_since_ns > MAX_OWED_NS && !sample_timer_is_armed(&thread->timer))
		sampled_flush(thread, cpu_ns, tick_time_ns);
}

void wall_tick(void)
{
	tick_ns = monotonic_ns();
	tick_time_ns = clock_ns();
	thread_scan_each(visit);
}

/* Finds new and exited threads, and arms or disarms their timers. */
#include "sampler/thread_scan.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/descriptors.h"
#include "agent/messages.h"
#include "agent/thread.h"
#include "sampler/signal_handler.h"

/* A thread that uses this much CPU time without a signal gets its samples without a stack. */
#define SILENCE_NS (250 * (uint64_t)NS_PER_MS)

/* While signals account for all but this much of the CPU time, a scan is seldom needed. */
#define UNSAMPLED_NS (25 * (uint64_t)NS_PER_MS)
#define LONGEST_PAUSE_NS NS_PER_SECOND

/* A synthetic thread for all threads that came and went between scans. No real id is this low. */
#define OTHERS_ID 1
#define OTHERS_NAME "[other threads]"

static VEC(struct sampled_thread *) threads;
static size_t added_since_scan;
static bool has_signal;

/* The time of the latest scan, and the CPU time of the process at that scan. */
static uint64_t last_scan_ns, last_process_ns;

/*
 * The clock of `others` is the process's CPU time minus `listed_ns`, the time of the listed
 * threads.
 */
static struct sampled_thread others = {.stream = {.use = CHUNK_FOR_SAMPLES, .thread = OTHERS_ID},
                                       .needs_name = true};
static uint64_t listed_ns;

/*
 * A thread that is shorter than a period must have a fair chance of a sample, so the first sample
 * comes after a fraction of a period. Steps of the golden ratio spread the fractions more evenly
 * than random numbers would.
 */
static uint64_t next_phase_ns(void)
{
	static uint32_t fraction;

	if (!fraction)
		fraction = (uint32_t)clock_ns();
	fraction += 0x9e3779b9U;
	return 1 + (sampled_period_ns() * fraction >> 32);
}

/* Wall samples fall on the sampling thread's ticks, which are at multiples of the period. */
static void count_from(struct sampled_thread *thread, uint64_t cpu_ns)
{
	thread->signalled_ns = thread->scanned_ns = cpu_ns;
	thread->due_ns = cpu_ns + next_phase_ns();
	if (agent.settings.wait_hz)
		thread->tick_due_ns = (monotonic_ns() / sampled_tick_ns() + 1) * sampled_tick_ns();
}

static void arm(struct sampled_thread *thread)
{
	uint64_t cpu_ns;

	if (!has_signal || sample_timer_is_armed(&thread->timer) ||
	    !sampled_read_clock(thread->tid, &cpu_ns) || !sampled_lock(thread))
		return;
	if (agent.settings.sampler == SAMPLER_CPU && sample_timers.have_events) {
		sampled_write_stackless(thread, 0, sampled_consume_due(thread, cpu_ns), clock_ns());
		task_read_clock(thread->tid, TASK_CLOCK_USER_TICKS, &thread->user_ns);
	}

	uint64_t first_ns = thread->due_ns - cpu_ns;
	thread->signalled_ns = cpu_ns;
	sampled_unlock(thread);
	sample_timer_arm(&thread->timer, thread->tid, first_ns);
}

/*
 * Skips a thread that blocks the signal, which would stay pending and interrupt a later call that
 * unblocks it.
 */
void thread_scan_arm(struct sampled_thread *thread)
{
	if (!sample_timer_is_armed(&thread->timer) && sample_timers.armed < sample_timers.limit &&
	    !agent_owns_thread(thread->stream.thread) &&
	    !(descriptors_are_isolated && task_blocks_signal(thread->tid, SAMPLE_SIGNAL)))
		arm(thread);
}

static struct sampled_thread *add(pid_t tid)
{
	uint64_t id = task_thread_id(tid);
	struct sampled_thread *thread =
		id && vec_reserve(&threads, threads.count + 1) ? sampled_add(tid, id) : NULL;

	if (!thread)
		return NULL;
	threads.items[threads.count++] = thread;
	added_since_scan++;
	count_from(thread, 0);
	return thread;
}

static void add_if_new(pid_t tid)
{
	struct sampled_thread *thread = sampled_find(tid) ? NULL : add(tid);

	if (thread)
		thread->needs_name = true;
}

/* Without private descriptors the sampling thread opens no file, and knows only Mono's threads. */
static void add_new_threads(void)
{
	if (descriptors_are_isolated)
		tasks_each(add_if_new);
}

void thread_scan_add_managed(pid_t tid)
{
	struct sampled_thread *thread = sampled_find(tid);

	if (!thread)
		thread = add(tid);
	if (thread) {
		thread->needs_name = false;
		arm(thread);
	}
}

void thread_scan_each(void (*visit)(struct sampled_thread *thread))
{
	vec_each(thread, &threads)
		visit(*thread);
}

static void name_if_sampled(struct sampled_thread *thread)
{
	char name[TASK_NAME_BYTES + 1] = OTHERS_NAME;

	if (!thread->needs_name || !thread->last_ns ||
	    (thread->tid && !task_name(thread->tid, name)))
		return;
	thread->needs_name = false;
	thread_put_name(&(struct mlpd_event){
		.kind = MLPD_THREAD_NAME, .thread = thread->stream.thread, .thread_name = {name}});
}

/* False if the thread has exited. A clock that goes back means that the tid was reused. */
static bool count_time(struct sampled_thread *thread)
{
	uint64_t cpu_ns;
	bool alive = sampled_read_clock(thread->tid, &cpu_ns) && cpu_ns >= thread->scanned_ns;

	if (!alive)
		cpu_ns = MAX(thread->signalled_ns, thread->scanned_ns);
	listed_ns += cpu_ns - thread->scanned_ns;
	thread->scanned_ns = cpu_ns;
	return alive;
}

static void update_timers(struct sampled_thread *thread, bool has_run)
{
	bool is_silent =
		agent.settings.sampler == SAMPLER_CPU &&
		thread->scanned_ns > thread->signalled_ns + SILENCE_NS + sampled_period_ns();

	if (!has_signal || is_silent ||
	    (!has_run && sample_timers.armed > sample_timers.limit / 2) ||
	    (has_run && thread->timer.is_event_dropped && !thread->switches_often))
		sample_timer_disarm(&thread->timer);
	if (has_run)
		thread_scan_arm(thread);
	if (thread->switches_often)
		sample_timer_drop_event(&thread->timer);
	if (agent.settings.sampler == SAMPLER_CPU && !sample_timer_is_armed(&thread->timer))
		sampled_flush(thread, thread->scanned_ns, clock_ns());
	sample_timer_repeat(&thread->timer, sampled_stride(thread));
}

static void check_signal(void)
{
	static bool warned;

	has_signal = signal_handler_install();
	if (has_signal || warned)
		return;
	messages_print("the program handles SIGURG itself, so running threads have no stacks");
	warned = true;
}

/* The process's clock is read first, so that the time left over for `others` is never too high. */
static void count_all(bool keep_timers)
{
	uint64_t process_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	size_t kept = 0;

	thread_scan_each(name_if_sampled);
	add_new_threads();
	vec_each(each, &threads) {
		struct sampled_thread *thread = *each;
		uint64_t before_ns = thread->scanned_ns;
		bool alive = count_time(thread);

		if (alive && keep_timers) {
			update_timers(thread, thread->scanned_ns != before_ns);
		} else {
			sample_timer_disarm(&thread->timer);
			sampled_flush(thread, thread->scanned_ns, clock_ns());
		}
		if (alive)
			threads.items[kept++] = thread;
		else
			sampled_remove(thread);
	}
	threads.count = kept;
	added_since_scan = 0;
	last_scan_ns = monotonic_ns();
	last_process_ns = process_ns;
	if (agent.settings.sampler == SAMPLER_CPU && process_ns > listed_ns)
		sampled_flush(&others, process_ns - listed_ns, clock_ns());
	name_if_sampled(&others);
}

/* Whether nothing has happened that a scan would act on. Costs one system call. */
static bool can_skip_scan(void)
{
	uint64_t signalled_ns = 0;

	if (agent.settings.sampler != SAMPLER_CPU || thread_scan_is_urgent() ||
	    monotonic_ns() - last_scan_ns >= LONGEST_PAUSE_NS)
		return false;
	vec_each(each, &threads) {
		struct sampled_thread *thread = *each;

		if ((thread->needs_name && thread->last_ns) ||
		    (thread->switches_often && thread->timer.has_event) ||
		    (thread->timer.stride && thread->timer.stride != sampled_stride(thread)))
			return false;
		if (thread->signalled_ns > thread->scanned_ns)
			signalled_ns += thread->signalled_ns - thread->scanned_ns;
	}
	return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - last_process_ns <
	       signalled_ns + UNSAMPLED_NS;
}

void thread_scan_run(void)
{
	bool had_signal = has_signal;

	check_signal();
	if (has_signal != had_signal || !can_skip_scan())
		count_all(true);
}

void thread_scan_end(void)
{
	count_all(false);
	thread_scan_each(name_if_sampled);
}

static void restart(struct sampled_thread *thread)
{
	uint64_t cpu_ns;

	if (!sampled_read_clock(thread->tid, &cpu_ns) || !sampled_lock(thread))
		return;
	count_from(thread, cpu_ns);
	thread->cached.is_valid = false;
	sampled_unlock(thread);
	if (sample_timers.armed < sample_timers.limit / 2)
		thread_scan_arm(thread);
}

void thread_scan_begin(void)
{
	check_signal();
	add_new_threads();
	thread_scan_each(restart);
	listed_ns = 0;
	count_from(&others, clock_read_ns(CLOCK_PROCESS_CPUTIME_ID));
}

bool thread_scan_is_urgent(void)
{
	return added_since_scan > sample_timers.limit / 4 + threads.count / 8;
}

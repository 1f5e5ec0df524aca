/* Counts the samples that a signal stands for, walks the stack, and writes the samples. */
#include "sampler/signal_handler.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/methods.h"
#include "sampler/sampled.h"
#include "sampler/sampler.h"
#include "sampler/walker.h"

#define WALKS_IN_MEAN 16

/*
 * A perf event costs up to 2 microseconds at each context switch. A thread switches often if it
 * runs for less than SHORT_RUN_NS on average, and until its runs are twice as long again.
 */
#define SHORT_RUN_NS (100 * (uint64_t)NS_PER_US)
#define SWITCH_WINDOW_NS (20 * (uint64_t)NS_PER_MS)

static _Atomic bool stopped;

/* Whether the kernel tick that has just fired the CPU timer found the thread in user code. */
static bool was_in_user_code(struct sampled_thread *thread)
{
	uint64_t before_ns = thread->user_ns;

	task_read_clock(0, TASK_CLOCK_USER_TICKS, &thread->user_ns);
	return thread->user_ns != before_ns;
}

/*
 * A signal from the perf event stands for `stride` periods. The event sends no signal when a period
 * ends in the kernel, so the samples that remain due go to the next stack that the CPU timer finds
 * in the kernel.
 */
static uint64_t count_cpu_samples(struct sampled_thread *thread, bool from_event, uint64_t cpu_ns)
{
	if (!from_event)
		return sampled_due(thread, cpu_ns);

	/* The perf event's clock is not quite the thread's, so its signal may come early. */
	uint64_t due = sampled_due(thread, cpu_ns + sampled_period_ns() / 2);
	thread->deferred += MAX(thread->timer.stride, 1);
	thread->deferred = MIN(thread->deferred, due);
	return thread->deferred;
}

static uint64_t count_samples(struct sampled_thread *thread, bool from_event, uint64_t cpu_ns)
{
	switch (agent.settings.sampler) {
	case SAMPLER_CPU:
		return count_cpu_samples(thread, from_event, cpu_ns);
	case SAMPLER_WALL:
		return thread->owed;
	default:
		return ++thread->deferred;
	}
}

/* The stack of a thread that waits for a core cannot be read, so its next stack stands in. */
static void write_walk(struct sampled_thread *thread, struct walker *walker, uint64_t count)
{
	uint64_t ready = atomic_exchange(&thread->owed_ready, 0), time_ns = clock_ns();
	struct mlpd_sample sample = walker_finish(walker, ready ? METHOD_READY : 0);

	if (ready) {
		sampled_write(thread, &sample, walker->is_cut, ready, time_ns);
		walker_drop_state(walker, &sample);
	}
	sampled_write(thread, &sample, walker->is_cut, count, time_ns);
}

/* False if the thread is being throttled, or no walker is free. */
static bool write_samples(struct sampled_thread *thread, uint64_t count, siginfo_t *info,
                          ucontext_t *context)
{
	uint64_t began_ns = sample_timers.have_events ? thread->signalled_ns
	                                              : clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t ended_ns = began_ns;
	struct walker *walker =
		began_ns >= thread->rest_until_ns ? walker_acquire(&thread->stream) : NULL;

	if (!walker)
		return false;
	if (!stopped) {
		walk_interrupted(walker, info, context);
		ended_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
		thread->walk_ns = (thread->walk_ns * (WALKS_IN_MEAN - 1) + ended_ns - began_ns) /
		                  WALKS_IN_MEAN;
		write_walk(thread, walker, count);
	}
	walker_release(walker);
	if (count > 1)
		ended_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	thread->rest_until_ns = ended_ns + SAMPLED_REST_PER_COST * (ended_ns - began_ns);
	return true;
}

static void count_switches(struct sampled_thread *thread, uint64_t cpu_ns)
{
	uint64_t window_ns = cpu_ns - thread->switches_ns;
	struct rusage usage;

	if (window_ns < SWITCH_WINDOW_NS || getrusage(RUSAGE_THREAD, &usage) < 0)
		return;

	uint64_t switches = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
	uint64_t run_ns = window_ns / (switches - thread->switches + 1);
	thread->switches_often = run_ns < (thread->switches_often ? 2 : 1) * SHORT_RUN_NS;
	thread->switches = switches;
	thread->switches_ns = cpu_ns;
}

static void take_samples(struct sampled_thread *thread, siginfo_t *info, ucontext_t *context)
{
	bool from_event = info->si_code != SI_TIMER;
	uint64_t cpu_ns = 0;
	bool is_for_event = !from_event && thread->timer.has_event && was_in_user_code(thread);

	if (is_for_event && !thread->owed_ready)
		return;
	sampled_read_clock(0, &cpu_ns);
	thread->signalled_ns = cpu_ns;
	if (sample_timers.have_events && sample_timers.ticks_suffice)
		count_switches(thread, cpu_ns);

	uint64_t count = is_for_event ? 0 : count_samples(thread, from_event, cpu_ns);
	if (!count && !thread->owed_ready)
		return;

	bool written = write_samples(thread, count, info, context);
	if (agent.settings.sampler == SAMPLER_WALL) {
		caveats_add(&agent.ring->caveats, CAVEAT_THROTTLED, written ? 0 : 1);
		thread->owed -= written ? count : 0;
	} else if (written) {
		caveats_add(&agent.ring->caveats, CAVEAT_THROTTLED,
		            from_event && count ? count - 1 : 0);
		thread->deferred = count ? 0 : thread->deferred;
		thread->due_ns += count * sampled_period_ns();
	}
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int errnum = errno;
	bool is_ours =
		info->si_code == SI_TIMER || info->si_code == POLL_IN || info->si_code == POLL_HUP;
	struct sampled_thread *thread = is_ours && agent.live ? sampled_find(gettid()) : NULL;

	(void)number;
	/* A perf event sets POLL_HUP on the last signal that it was enabled for. */
	if (thread && info->si_code == POLL_HUP) {
		thread->timer.is_one_shot = false;
		if (agent.settings.sampler == SAMPLER_CPU)
			sampler_request_repeat();
	}
	if (thread && agent.epoch & 1 && sampled_lock(thread)) {
		take_samples(thread, info, context);
		sampled_unlock(thread);
	}
	errno = errnum;
}

bool signal_handler_install(void)
{
	struct sigaction ours = {.sa_sigaction = on_signal,
	                         .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK},
			 present;

	if (sigaction(SAMPLE_SIGNAL, NULL, &present) < 0)
		return false;
	if (present.sa_handler != SIG_DFL && present.sa_handler != SIG_IGN)
		return present.sa_sigaction == on_signal;
	sigfillset(&ours.sa_mask);
	return sigaction(SAMPLE_SIGNAL, &ours, NULL) == 0;
}

void signal_handler_stop(void)
{
	stopped = true;
	walker_wait_for_all();
}

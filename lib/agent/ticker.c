/*
 * Mono's own sampler signals every thread, running or not. Here each thread has a clock of its own
 * that sends the same signal, so that Mono's handler still makes the stack safe to walk.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/sampler.h"
#include "base/units.h"

#define MAX_EARLY 16

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the next three */
static int tick_signal;
static struct thread *early[MAX_EARLY]; /* started before the signal was known */
static size_t early_count;

static sigset_t taken_before;
static atomic_flag complained = ATOMIC_FLAG_INIT;

static bool has_tickers(void)
{
	return agent.settings.sampler == SAMPLER_CPU || agent.settings.sampler == SAMPLER_EVENT;
}

static bool is_handled(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
	       action.sa_handler != SIG_IGN;
}

void ticker_install(void)
{
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		if (is_handled(number))
			sigaddset(&taken_before, number);
}

static int open_counter(pid_t tid)
{
	struct perf_event_attr wanted = {.type = PERF_TYPE_SOFTWARE,
	                                 .size = sizeof(wanted),
	                                 .config = PERF_COUNT_SW_TASK_CLOCK,
	                                 .sample_period = NS_PER_SECOND / agent.settings.hz,
	                                 .disabled = 1,
	                                 .exclude_hv = 1,
	                                 .wakeup_events = 1};

	if (agent.settings.sampler == SAMPLER_EVENT) {
		wanted.type = PERF_TYPE_HARDWARE;
		wanted.config = settings_perf_config(agent.settings.sample_kind);
		wanted.freq = 1;
		wanted.sample_freq = agent.settings.hz;
	}

	int fd = (int)syscall(SYS_perf_event_open, &wanted, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0)
		return fd;

	/* An ordinary user may count only outside the kernel. */
	wanted.exclude_kernel = 1;
	fd = (int)syscall(SYS_perf_event_open, &wanted, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0 && agent.settings.sampler == SAMPLER_CPU)
		agent.ring->user_time_only = true;
	return fd;
}

static bool start_counter(struct thread *thread)
{
	int fd = open_counter(thread->tid);

	if (fd < 0)
		return false;
	if (fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread->tid}) < 0 ||
	    fcntl(fd, F_SETSIG, tick_signal) < 0 || fcntl(fd, F_SETFL, O_ASYNC) < 0 ||
	    ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) < 0) {
		close(fd);
		return false;
	}
	thread->ticker = (struct ticker){.kind = TICKER_PERF, .fd = fd};
	return true;
}

/* The kernel looks at these only at its own tick, often 250 times a second. */
static bool start_timer(struct thread *thread)
{
	struct timespec period = monotonic_timespec(NS_PER_SECOND / agent.settings.hz);
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = tick_signal};
	clockid_t clock;

	event._sigev_un._tid = thread->tid;
	if (pthread_getcpuclockid(thread->handle, &clock) != 0 ||
	    timer_create(clock, &event, &thread->ticker.timer) < 0)
		return false;
	thread->ticker.kind = TICKER_TIMER;
	return timer_settime(thread->ticker.timer, 0, &(struct itimerspec){period, period}, NULL) ==
	       0;
}

static void start(struct thread *thread)
{
	bool hardware = agent.settings.sampler == SAMPLER_EVENT;

	if (thread->ticker.kind ||
	    ((hardware || !agent.settings.timers) && start_counter(thread)) ||
	    (!hardware && start_timer(thread)) || atomic_flag_test_and_set(&complained))
		return;
	if (hardware && (errno == ENOENT || errno == EOPNOTSUPP))
		agent_say(
			"this machine does not count that hardware event, as most virtual ones do not; taking no samples");
	else
		agent_say("cannot sample a thread: %s", strerror(errno));
}

void sampler_arm(struct thread *thread)
{
	if (agent.settings.sampler)
		unwind_prepare(&thread->unwinder);
	if (!has_tickers())
		return;
	pthread_mutex_lock(&lock);
	if (tick_signal)
		start(thread);
	else if (early_count < MAX_EARLY)
		early[early_count++] = thread;
	pthread_mutex_unlock(&lock);
}

/* Mono takes the lowest free signal each time, and that for samples last. 0 if it took none. */
static int find_signal(void)
{
	int found = 0;

	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		if (is_handled(number) && !sigismember(&taken_before, number))
			found = number;
	return found;
}

void ticker_start(void)
{
	int number = find_signal();

	if (number)
		nesting_guard(number);
	if (!has_tickers())
		return;
	pthread_mutex_lock(&lock);
	tick_signal = number;
	for (size_t i = 0; tick_signal && i < early_count; i++)
		if (early[i])
			start(early[i]);
	early_count = 0;
	pthread_mutex_unlock(&lock);
	if (!tick_signal)
		agent_say("cannot find the signal that Mono samples with; taking no samples");
}

void sampler_disarm(struct thread *thread)
{
	if (!has_tickers())
		return;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < early_count; i++)
		if (early[i] == thread)
			early[i] = NULL;
	pthread_mutex_unlock(&lock);

	struct ticker ticker = thread->ticker;
	thread->ticker.kind = TICKER_NONE;
	atomic_signal_fence(memory_order_seq_cst);
	if (ticker.kind == TICKER_TIMER)
		timer_delete(ticker.timer);
	if (ticker.kind == TICKER_PERF) {
		/* A forked child may still hold it open. */
		ioctl(ticker.fd, PERF_EVENT_IOC_DISABLE, 0);
		close(ticker.fd);
	}
}

int ticker_periods(const struct ticker *ticker)
{
	int missed = ticker->kind == TICKER_TIMER ? timer_getoverrun(ticker->timer) : 0;

	return 1 + (missed > 0 ? missed : 0);
}

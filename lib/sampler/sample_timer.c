/* Opens, arms and closes each thread's perf event and CPU timer. */
#include "sampler/sample_timer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/descriptors.h"
#include "agent/messages.h"
#include "sampler/sampled.h"
#include "sampler/tasks.h"

#define MAX_ARMED 4096
#define SPARE_DESCRIPTORS 8

/* Each timer takes one of the user's pending signals, which Mono needs to stop threads. */
#define PENDING_SIGNALS_PER_TIMER 4

/* While a thread stays in the kernel, a perf event with a shorter period would slow the thread. */
#define MIN_ONE_SHOT_NS 50000

/* The CPU timer, which samples time in the kernel, fires at least this many times in a period. */
#define TIMER_TICKS_PER_PERIOD 10

struct sample_timers sample_timers;

static int open_event(pid_t tid, uint64_t period_ns)
{
	struct perf_event_attr wanted = {.type = PERF_TYPE_SOFTWARE,
	                                 .size = sizeof(wanted),
	                                 .config = PERF_COUNT_SW_TASK_CLOCK,
	                                 .sample_period = period_ns,
	                                 .disabled = 1,
	                                 .exclude_kernel = 1,
	                                 .exclude_hv = 1};

	if (agent.settings.sampler == SAMPLER_EVENT) {
		wanted.type = PERF_TYPE_HARDWARE;
		wanted.config = settings_perf_config(agent.settings.sample_kind);
		wanted.freq = 1;
		wanted.sample_freq = agent.settings.hz;
	}

	int fd = (int)syscall(SYS_perf_event_open, &wanted, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0 &&
	    (fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) < 0 ||
	     fcntl(fd, F_SETSIG, SAMPLE_SIGNAL) < 0 || fcntl(fd, F_SETFL, O_ASYNC) < 0)) {
		close(fd);
		return -1;
	}
	return fd;
}

static size_t soft_limit(int resource)
{
	struct rlimit limits;

	return getrlimit((unsigned)resource, &limits) == 0 && limits.rlim_cur < INT_MAX
	               ? limits.rlim_cur
	               : INT_MAX;
}

void sample_timers_init(void)
{
	bool hardware = agent.settings.sampler == SAMPLER_EVENT;
	size_t descriptors = soft_limit(RLIMIT_NOFILE);
	int probe = descriptors_are_isolated && (hardware || !agent.settings.timers)
	                    ? open_event(gettid(), NS_PER_SECOND)
	                    : -1;

	sample_timers.have_events = probe >= 0;
	if (sample_timers.have_events)
		close(probe);
	else if (hardware && (errno == ENOENT || errno == EOPNOTSUPP))
		messages_print(
			"this machine does not count that hardware event, as most virtual ones do "
			"not; taking no samples");
	else if (hardware)
		messages_print("cannot count a hardware event: %s; taking no samples",
		               strerror(errno));

	/* The resolution of a coarse clock is the kernel's tick. */
	struct timespec tick;
	sample_timers.ticks_suffice = agent.settings.sampler == SAMPLER_CPU &&
	                              clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0 &&
	                              (uint64_t)tick.tv_nsec <= sampled_period_ns();

	size_t limit = soft_limit(RLIMIT_SIGPENDING) / PENDING_SIGNALS_PER_TIMER;
	if (sample_timers.have_events && limit + SPARE_DESCRIPTORS > descriptors)
		limit = descriptors > SPARE_DESCRIPTORS ? descriptors - SPARE_DESCRIPTORS : 0;
	sample_timers.limit = MIN(limit, MAX_ARMED);
}

static bool start_timer(struct sample_timer *timer, pid_t tid)
{
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
	struct timespec interval = monotonic_timespec(sampled_period_ns() / TIMER_TICKS_PER_PERIOD);

	event._sigev_un._tid = tid;
	/* This clock advances only at a kernel tick, so the timer can expire only at a tick. */
	if (timer_create(task_clock_id(tid, TASK_CLOCK_TICKS), &event, &timer->timer) < 0)
		return false;
	timer_settime(timer->timer, 0, &(struct itimerspec){interval, {0, 1}}, NULL);
	return true;
}

void sample_timer_fire_soon(struct sample_timer *timer)
{
	if (timer->has_event && !atomic_exchange(&timer->is_one_shot, true))
		ioctl(timer->event, PERF_EVENT_IOC_REFRESH, 1);
}

void sample_timer_arm(struct sample_timer *timer, pid_t tid, uint64_t first_ns)
{
	enum sampler sampler = agent.settings.sampler;

	if (sample_timer_is_armed(timer) || sample_timers.armed >= sample_timers.limit)
		return;
	if (sampler == SAMPLER_WALL || first_ns < MIN_ONE_SHOT_NS)
		first_ns = MIN_ONE_SHOT_NS;
	timer->event = sample_timers.have_events ? open_event(tid, first_ns) : -1;
	timer->has_event = timer->event >= 0;
	if (sampler == SAMPLER_CPU)
		sample_timer_fire_soon(timer);
	if (sampler == SAMPLER_EVENT && timer->has_event)
		ioctl(timer->event, PERF_EVENT_IOC_ENABLE, 0);
	if (sampler == SAMPLER_CPU || (sampler == SAMPLER_WALL && !timer->has_event))
		timer->has_timer = start_timer(timer, tid);
	if (sample_timer_is_armed(timer))
		sample_timers.armed++;
}

void sample_timer_repeat(struct sample_timer *timer, uint64_t stride)
{
	if (agent.settings.sampler != SAMPLER_CPU || !timer->has_event || timer->is_one_shot ||
	    atomic_exchange(&timer->stride, stride) == stride)
		return;
	ioctl(timer->event, PERF_EVENT_IOC_PERIOD, &(uint64_t){stride * sampled_period_ns()});
	ioctl(timer->event, PERF_EVENT_IOC_ENABLE, 0);
}

void sample_timer_drop_event(struct sample_timer *timer)
{
	if (!timer->has_event || !timer->has_timer)
		return;
	timer->has_event = timer->is_one_shot = false;
	timer->is_event_dropped = true;
	timer->stride = 0;
	close(timer->event);
}

void sample_timer_disarm(struct sample_timer *timer)
{
	if (sample_timer_is_armed(timer))
		sample_timers.armed--;
	if (timer->has_timer)
		timer_delete(timer->timer);
	if (timer->has_event)
		close(timer->event);
	timer->has_timer = timer->is_event_dropped = false;
	timer->stride = 0;
	timer->has_event = timer->is_one_shot = false;
}

/*
 * The sampling thread, which owns the sample timers and runs the thread scan and the wall ticks,
 * and the requests that other threads send to it.
 */
#include "sampler/sampler.h"

#include <errno.h>
#include <unistd.h>

#include "agent/descriptors.h"
#include "agent/malloc_events.h"
#include "sampler/signal_handler.h"
#include "sampler/thread_scan.h"
#include "sampler/walker.h"
#include "sampler/wall.h"

#define REQUESTS 64
#define REQUEST_WAIT_NS (5 * (uint64_t)NS_PER_MS)
#define SCAN_PERIOD_NS (50 * (uint64_t)NS_PER_MS)

/* With many threads, each job waits at least this many times as long as it last took. */
#define SCAN_REST 100
#define WALL_REST 2

/* Requests to the sampling thread. If no slot is free, the next thread scan does the work. */
static struct timer_request {
	_Atomic pid_t tid; /* 0: free; negative: the requesting thread does not wait */
	sem_t served;
} requests[REQUESTS];

static pthread_t sampling_thread;
static _Atomic bool running;
static sem_t wakeups;

static void serve_requests(bool recording)
{
	for (struct timer_request *request = requests; request < requests + REQUESTS; request++) {
		pid_t tid = request->tid;

		if (!tid)
			continue;

		struct sampled_thread *known = sampled_find(abs(tid));
		if (recording && tid > 0)
			thread_scan_add_managed(tid);
		else if (recording && known)
			sample_timer_repeat(&known->timer, sampled_stride(known));
		request->tid = 0;
		if (tid > 0)
			sem_post(&request->served);
	}
}

/* Runs the job if it is due, and schedules the next run at a multiple of the period. */
static void run_job(uint64_t *due_ns, void (*job)(void), uint64_t period_ns, uint64_t rest)
{
	uint64_t now_ns = monotonic_ns();

	if (now_ns < *due_ns)
		return;

	uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	job();
	now_ns += (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) * rest;
	*due_ns = now_ns - now_ns % period_ns + period_ns;
}

static void record_while_on(uint32_t epoch)
{
	uint64_t scan_due_ns = 0, wall_due_ns = agent.settings.wait_hz ? 0 : UINT64_MAX;

	thread_scan_begin();
	while (running && agent.live && agent.epoch == epoch) {
		serve_requests(true);
		if (thread_scan_is_urgent())
			scan_due_ns = 0;
		run_job(&scan_due_ns, thread_scan_run, SCAN_PERIOD_NS, SCAN_REST);
		if (agent.settings.wait_hz)
			run_job(&wall_due_ns, wall_tick, sampled_tick_ns(), WALL_REST);
		monotonic_wait(&wakeups, MIN(wall_due_ns, scan_due_ns));
	}
	if (agent.settings.wait_hz)
		wall_tick();
	thread_scan_end();
}

static void *run(void *unused)
{
	malloc_events_ignore(true);
	descriptors_isolate(-1);
	sample_timers_init();
	while (running && agent.live) {
		uint32_t epoch = agent.epoch;

		if (epoch & 1) {
			record_while_on(epoch);
		} else {
			serve_requests(false);
			sem_wait(&wakeups);
		}
	}
	running = false;
	return unused;
}

void sampler_install(void)
{
	if (agent.settings.sampler && walk_install()) {
		sem_init(&wakeups, false, 0);
		for (size_t i = 0; i < REQUESTS; i++)
			sem_init(&requests[i].served, false, 0);
		running = true;
		if (!agent_spawn(run, &sampling_thread))
			running = false;
	}
	sampler_thread_started();
}

void sampler_stop(void)
{
	if (!agent.live)
		return;
	if (atomic_exchange(&running, false)) {
		sem_post(&wakeups);
		pthread_join(sampling_thread, NULL);
	}
	signal_handler_stop();
}

void sampler_follow_switch(void)
{
	if (running)
		sem_post(&wakeups);
}

static struct timer_request *post_request(pid_t tid)
{
	for (size_t i = 0; running && i < REQUESTS; i++) {
		if (atomic_compare_exchange_strong(&requests[i].tid, &(pid_t){0}, tid)) {
			sem_post(&wakeups);
			return &requests[i];
		}
	}
	return NULL;
}

/*
 * Waits briefly for the calling thread's timers, as the thread may end very soon. An earlier
 * requester that timed out can leave a post behind, so the loop tests the request itself.
 */
static void register_self(void)
{
	uint64_t due_ns = monotonic_ns() + REQUEST_WAIT_NS;
	int errnum = errno;
	pid_t tid = gettid();
	struct timer_request *request = post_request(tid);

	while (request && request->tid == tid &&
	       (monotonic_wait(&request->served, due_ns) == 0 || errno == EINTR))
		continue;
	errno = errnum;
}

void sampler_thread_started(void)
{
	if (!agent.settings.sampler)
		return;
	if (CAN_UNWIND && thread_current)
		unwind_prepare(&thread_current->unwinder);
	if (agent.epoch & 1)
		register_self();
}

void sampler_thread_ending(void)
{
	struct sampled_thread *thread = agent.settings.sampler ? sampled_find(gettid()) : NULL;
	uint64_t cpu_ns;

	if (thread && agent.epoch & 1 && sampled_read_clock(0, &cpu_ns)) {
		thread->signalled_ns = cpu_ns;
		sampled_flush(thread, cpu_ns, clock_ns());
	}
}

void sampler_request_repeat(void)
{
	post_request(-gettid());
}

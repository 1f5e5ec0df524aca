/* The agent's entry point, its threads, and the shutdown for each way in which a program ends. */
#include "agent/agent.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/allocs.h"
#include "agent/descriptors.h"
#include "agent/fatal_signals.h"
#include "agent/gc_events.h"
#include "agent/inprocess_writer.h"
#include "agent/launch.h"
#include "agent/lines.h"
#include "agent/malloc_events.h"
#include "agent/messages.h"
#include "agent/metadata.h"
#include "agent/methods.h"
#include "agent/service.h"
#include "coverage/coverage.h"
#include "coverage/writer.h"
#include "sampler/sampler.h"
#include "unwind/backtrace.h"

#define MAX_OWN_THREADS 16

struct agent agent;

/* pthread_create stores each id before the new thread runs. */
static pthread_t own_threads[MAX_OWN_THREADS];
static _Atomic size_t own_thread_count;

bool agent_owns_thread(uint64_t id)
{
	for (size_t i = 0; i < MAX_OWN_THREADS; i++)
		if ((uintptr_t)own_threads[i] == id)
			return true;
	return false;
}

static bool spawn(void *(*work)(void *), void *argument, pthread_t *thread)
{
	pthread_t *own = &own_threads[own_thread_count++ % MAX_OWN_THREADS];
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int errnum = pthread_create(own, NULL, work, argument);
	*thread = *own;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (errnum)
		messages_print("cannot start a thread: %s", strerror(errnum));
	else
		pthread_setname_np(*thread, AGENT_THREAD_NAME);
	return !errnum;
}

bool agent_spawn(void *(*work)(void *), pthread_t *thread)
{
	return spawn(work, NULL, thread);
}

struct isolation {
	void *(*work)(void *);
	int fd;
	bool succeeded;
	sem_t tried;
};

static void *run_isolated(void *argument)
{
	struct isolation *isolation = argument;
	void *(*work)(void *) = isolation->work;
	bool succeeded = descriptors_isolate(isolation->fd);

	isolation->succeeded = succeeded;
	sem_post(&isolation->tried);
	return succeeded ? work(NULL) : NULL;
}

bool agent_spawn_isolated(void *(*work)(void *), int fd, pthread_t *thread)
{
	struct isolation isolation = {.work = work, .fd = fd};

	sem_init(&isolation.tried, false, 0);

	bool started = spawn(run_isolated, &isolation, thread);
	if (started)
		TEMP_FAILURE_RETRY(sem_wait(&isolation.tried));
	close(fd);
	if (started && !isolation.succeeded) {
		pthread_join(*thread, NULL);
		messages_print(
			"this system cannot keep a file apart from the program's, which takes "
			"close_range or unshare; mlpd-record needs neither");
	}
	return isolation.succeeded;
}

static void stop_walking(void)
{
	if (!agent.running)
		return;
	service_stop();
	agent.running = false;
	backtrace_report();
}

static void finish_coverage(void)
{
	coverage_writer_request(COVERAGE_END, COVERAGE_NO_LIMIT);
	fatal_signals_await();
}

static void close_trace(void)
{
	sampler_stop();
	/* Native allocations are recorded until the process exits. */
	if (!agent_records(RECORD_NATIVE))
		inprocess_writer_close();
}

static void on_initialized(PROFILER)
{
	struct agent_thread *thread = thread_self();

	/*
	 * On the main thread unwind_prepare opens a file, which is best done before the program
	 * runs.
	 */
	if (CAN_UNWIND && thread && agent.backtraces)
		unwind_prepare(&thread->unwinder);
	metadata_start();
	agent.running = true;
	service_start();
}

static void on_shutdown_begin(PROFILER)
{
	if (!agent.live)
		return;
	if (agent.settings.snapshot_at_exit)
		gc_events_snapshot_now();
	stop_walking();
}

/* Managed code still runs after the shutdown has begun. */
static void on_shutdown_end(PROFILER)
{
	finish_coverage();
	close_trace();
}

/* The only notice after an unhandled exception, or from a host that never shuts Mono down. */
static void on_exit_call(void)
{
	finish_coverage();
	if (agent.live)
		stop_walking();
	close_trace();
}

static void install(void)
{
	const struct settings *s = &agent.settings;
	bool all_calls = agent_records(RECORD_CALLS) && !s->callspec && !s->call_globs.count;

	agent.epoch = !agent.ring->paused;
	agent.handle = mono_profiler_create(NULL);
	agent.backtraces = s->max_frames && (!all_calls || s->lines);
	atexit(on_exit_call);
	mono_profiler_set_runtime_initialized_callback(agent.handle, on_initialized);
	mono_profiler_set_runtime_shutdown_begin_callback(agent.handle, on_shutdown_begin);
	mono_profiler_set_runtime_shutdown_end_callback(agent.handle, on_shutdown_end);
	if (!methods_install())
		return;
	lines_install();
	jit_install();
	metadata_install();
	calls_install();
	allocs_install();
	gc_events_install();
	exceptions_install();
	runtime_events_install();
	coverage_install();
	sampler_install();
}

MLPD_API void mono_profiler_init_mlpd(const char *description);

/*
 * The description is "mlpd" or "mlpd:OPTIONS". The same options can arrive twice: from the
 * preloaded loader, and from a Mono or a host that reads MONO_ENV_OPTIONS itself.
 */
void mono_profiler_init_mlpd(const char *description)
{
	static char *loaded;
	bool ignored = malloc_events_ignore(true);
	char *args = launch_args(description);

	if (loaded || !args) {
		if (args && strcmp(args, loaded) != 0)
			messages_print("is loaded already; ignoring '%s'", description);
		free(args);
		malloc_events_ignore(ignored);
		return;
	}
	loaded = args;
	messages_init();

	bool launched = launch(args);
	malloc_events_ignore(ignored);
	if (launched)
		install();
}

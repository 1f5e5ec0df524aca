/* Loading by Mono, and the ways in which a program ends. */
#include "agent/agent.h"

#include <dlfcn.h>
#include <mono/metadata/appdomain.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "agent/backtrace.h"
#include "agent/coverage.h"
#include "agent/launch.h"
#include "agent/methods.h"
#include "agent/sampler.h"

struct agent agent;

void agent_say(const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	/* Not through stderr, whose lock a frozen thread may hold. */
	struct iovec line[] = {
		{(char *)"mlpd agent: ", 12}, {text, strlen(text)}, {(char *)"\n", 1}};
	if (writev(STDERR_FILENO, line, COUNT_OF(line)) < 0)
		return;
}

bool agent_spawn(void *(*work)(void *), pthread_t *thread)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int errnum = pthread_create(thread, NULL, work, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (errnum)
		agent_say("cannot start a thread: %s", strerror(errnum));
	else
		pthread_setname_np(*thread, "mlpd agent");
	return !errnum;
}

void (*agent_find(const char *name))(void)
{
	return (void (*)(void))dlsym(RTLD_DEFAULT, name);
}

static void stop_walking(void)
{
	if (!agent.running)
		return;
	service_stop();
	agent.running = false;
	backtrace_report();
}

static void close_trace(void)
{
	/* The native heap goes on to the end of the process. */
	if (!agent_records(RECORD_NATIVE))
		outlet_close();
}

static void on_initialized(PROFILER)
{
	metadata_start();
	agent.running = true;
	sampler_start();
	service_start();
}

static void on_shutdown_begin(PROFILER)
{
	if (!agent.live)
		return;
	if (agent.settings.snapshot_at_exit)
		heap_take_snapshot();
	coverage_finish();
	stop_walking();
}

/* Managed code still runs after the shutdown has begun. */
static void on_shutdown_end(PROFILER)
{
	close_trace();
}

/* All that an unhandled exception gives, or a host that never shuts Mono down. */
static void on_exit_call(void)
{
	if (agent.live && agent.running) {
		if (mono_domain_get())
			coverage_finish();
		stop_walking();
	}
	close_trace();
}

static void install(void)
{
	const struct settings *s = &agent.settings;
	bool all_calls = agent_records(RECORD_CALLS) && !s->callspec && !s->call_globs.count;

	agent.epoch = !agent.ring->paused;
	agent.handle = mono_profiler_create(NULL);
	agent.backtraces = s->max_frames && !all_calls;
	atexit(on_exit_call);
	mono_profiler_set_runtime_initialized_callback(agent.handle, on_initialized);
	mono_profiler_set_runtime_shutdown_begin_callback(agent.handle, on_shutdown_begin);
	mono_profiler_set_runtime_shutdown_end_callback(agent.handle, on_shutdown_end);
	if (!methods_install())
		return;
	metadata_install();
	calls_install();
	allocs_install();
	heap_install();
	deeds_install();
	coverage_install();
	sampler_install();
}

MLPD_API void mono_profiler_init_mlpd(const char *description);

/* Given "mlpd" or "mlpd:OPTIONS". A host such as Godot adds the rest of MONO_ENV_OPTIONS. */
void mono_profiler_init_mlpd(const char *description)
{
	static bool loaded;

	if (loaded) {
		agent_say("is loaded already; ignoring '%s'", description);
		return;
	}
	loaded = true;
	if (launch(description))
		install();
}

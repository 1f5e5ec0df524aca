/* Loading, the trace's header, and the ways in which a program ends. */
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
#include "agent/methods.h"
#include "agent/sampler.h"

/* The last version that has records for coverage. */
#define COVERAGE_DATA_VERSION 15

#if defined(__x86_64__)
#define ARCH "x86-64"
#elif defined(__i386__)
#define ARCH "x86"
#elif defined(__aarch64__)
#define ARCH "arm64"
#elif defined(__arm__)
#define ARCH "arm"
#else
#define ARCH "unknown"
#endif

struct agent agent;

static const char help[] =
	"Usage: mono --profile=mlpd[:OPTION,...] PROGRAM\n"
	"  sample[=HZ], sample-real[=HZ]   stacks by each thread's CPU time, or by wall time\n"
	"  sample=EVENT[/HZ]               by cycles, instructions, cache-misses, branches...\n"
	"  calls[=GLOB], callspec=SPEC     enter and leave; calldepth=N limits their depth\n"
	"  alloc[=MEAN]                    allocations: all, or one in MEAN bytes\n"
	"  heapshot[=ondemand|Ngc|Nms]     heap snapshots; also heapshot-on-shutdown\n"
	"  coverage                        how often each statement ran\n"
	"  exception, monitor, gc, gcalloc, gcmove, gcroot, gchandle, finalization,\n"
	"  counter, jit, legacy            other events; noNAME turns one off\n"
	"  nodefaults                      leave out exception and counter\n"
	"  maxframes=N                     frames in a stack, 1024 by default\n"
	"  output=FILE|-||COMMAND, zip     where to; %p is the pid and %t the time\n"
	"  paused, control=FIFO            wait for the commands start, stop and heapshot\n"
	"See mlpd-agent(7), and mlpd-record(1), which sets all this up.\n";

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

static void complain(const char *option, const char *why)
{
	agent_say("option '%s' %s; going on without it", option, why);
}

/* The header, and an empty buffer that makes this moment time zero. */
static bool write_header(const char *args)
{
	struct mlpd_header header;
	struct encoder encoder;
	struct out bytes = {0};
	struct timespec wall;

	mlpd_header_init(&header,
	                 agent_records(RECORD_COVERAGE) ? COVERAGE_DATA_VERSION
	                                                : MLPD_MAX_DATA_VERSION,
	                 NULL);
	clock_gettime(CLOCK_REALTIME, &wall);
	header.start_ms = (uint64_t)wall.tv_sec * 1000 + (uint64_t)wall.tv_nsec / 1000000;
	header.start_ns = header.zero_ns = clock_ns();
	header.timer_overhead_ns = (uint32_t)(clock_ns() - header.start_ns);
	header.pointer_size = sizeof(void *);
	header.pid = (uint32_t)getpid();
	header.args = args;
	header.arch = ARCH;
	header.os = "linux";

	bool ok = encode_header(&encoder, &bytes, &header, NULL) == 0;
	if (ok) {
		agent.dialect = encoder.dialect;
		encode_begin(&encoder, header.zero_ns, 0, NULL);
		encode_buffer(&encoder, &bytes, 0);
	}
	ok = ok && !bytes.errnum && bytes.length <= RING_HEADER_BYTES;
	if (ok) {
		memcpy(agent.ring->header, bytes.data, bytes.length);
		agent.ring->header_length = (uint32_t)bytes.length;
	} else {
		agent_say("the options are too long; recording nothing");
	}
	out_free(&bytes);
	return ok;
}

/* The first Mono under mlpd-record gets its ring; any other records by itself. */
static bool open_ring(void)
{
	const char *output = agent.settings.output ? agent.settings.output : "output.mlpd";
	bool paused = agent.settings.paused;
	char others[PATH_MAX];
	struct mlpd_error error;

	if (agent.settings.shared >= 0) {
		agent.ring = ring_attach((int)agent.settings.shared, &error);
		if (!agent.ring) {
			agent_say("%s; recording nothing", error.message);
			return false;
		}
		if (ring_claim(agent.ring))
			return true;
		snprintf(others, sizeof(others), "%.*s", PATH_MAX - 1, agent.ring->others_output);
		output = others;
		paused = agent.ring->paused;
		ring_detach(agent.ring);
		if (!*output)
			return false;
	}
	agent.ring = ring_create(NULL, &error);
	if (!agent.ring) {
		agent_say("%s; recording nothing", error.message);
		return false;
	}
	agent.ring->paused = paused;
	return outlet_open(output);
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
	if (atomic_exchange(&agent.live, false))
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

/* The child shares the ring, but must not write to it. */
static void on_fork_child(void)
{
	agent.live = false;
	thread_current = NULL;
}

static void load(const char *args)
{
	const char *options = args + strlen(SETTINGS_PREFIX);

	if (!settings_parse(&agent.settings, options, complain))
		return;
	if (agent.settings.help) {
		fputs(help, stdout);
		exit(0);
	}
	clock_init();
	if (!threads_init() || !open_ring() || !write_header(args))
		return;
	agent.live = true;
	agent.epoch = !agent.ring->paused;
	agent.handle = mono_profiler_create(NULL);
	pthread_atfork(NULL, NULL, on_fork_child);
	atexit(on_exit_call);

	const struct settings *s = &agent.settings;
	bool all_calls = agent_records(RECORD_CALLS) && !s->callspec && !s->call_globs.count;
	agent.backtraces = s->max_frames && !all_calls;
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
	const char *rest = strstr(description, " -");
	size_t length = rest ? (size_t)(rest - description) : strlen(description);
	char *args = length > strlen(SETTINGS_PREFIX) ? strndup(description, length)
	                                              : strdup(SETTINGS_PREFIX "sample");

	if (agent.settings.text)
		agent_say("is loaded already; ignoring '%s'", description);
	else if (args)
		load(args);
	free(args);
}

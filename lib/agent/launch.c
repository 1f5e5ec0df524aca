/* Decides whether and where this process records, at Mono's start or as the agent is preloaded. */
#include "agent/launch.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/aot.h"
#include "agent/inprocess_writer.h"
#include "agent/malloc_events.h"
#include "agent/messages.h"
#include "agent/methods.h"
#include "agent/preload.h"
#include "unwind/native_functions.h"

#define PROFILE "--profile="
#define OPTIONS_VARIABLE "MONO_ENV_OPTIONS"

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

static const char help[] =
	"Usage: mono --profile=mlpd[:OPTION,...] PROGRAM\n"
	"  sample[=HZ], sample-real[=HZ]   stacks by each thread's CPU time, or by wall time\n"
	"  sample-wait[=HZ]                beside sample, the threads that wait\n"
	"  sample=EVENT[/HZ]               by cycles, instructions, cache-misses, branches...\n"
	"  calls[=GLOB], callspec=SPEC     enter and leave; calldepth=N limits their depth\n"
	"  alloc[=MEAN]                    allocations: all, or one in MEAN bytes\n"
	"  native[=MEAN]                   malloc and free; the agent must be in LD_PRELOAD\n"
	"  heapshot[=ondemand|Ngc|Nms]     heap snapshots; also heapshot-on-shutdown\n"
	"  coverage                        how often each statement ran\n"
	"  lines, noinline                 source lines in stacks; no inlining of methods\n"
	"  throw, exception, monitor, gc, gcalloc, gcmove, gcroot, gchandle, counter,\n"
	"  finalization, jit, legacy       other events; noNAME turns one off\n"
	"  nodefaults                      leave out throw and counter\n"
	"  maxframes=N                     frames in a stack, 1024 by default\n"
	"  output=FILE|-||COMMAND, zip     where to; %p is the pid and %t the time\n"
	"  paused, control=FIFO            wait for the commands start, stop and heapshot\n"
	"See mlpd-agent(7), and mlpd-record(1), which sets all this up.\n";

/* launch_early has started the recording, in a ring that another process may yet claim. */
static bool is_early;

static void warn_of_option(const char *option, const char *why)
{
	messages_print("option '%s' %s; going on without it", option, why);
}

/* Encodes the trace's header, followed by an empty buffer that makes this moment time zero. */
static bool make_header(const char *args)
{
	struct mlpd_header header;
	struct encoder encoder;
	struct out bytes = {0};

	mlpd_header_init(&header,
	                 agent_records(RECORD_COVERAGE) ? SETTINGS_COVERAGE_VERSION
	                                                : MLPD_MAX_DATA_VERSION,
	                 NULL);
	header.start_ms = clock_read_ns(CLOCK_REALTIME) / NS_PER_MS;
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
		memcpy(agent.header.bytes, bytes.data, bytes.length);
		agent.header.length = (uint32_t)bytes.length;
	} else {
		messages_print("the options are too long; recording nothing");
	}
	out_free(&bytes);
	return ok;
}

/* A forked child shares the ring, but must not write to the ring. */
static void on_fork_child(void)
{
	agent.live = false;
	thread_current = NULL;
}

/* A host such as Godot passes all the rest of MONO_ENV_OPTIONS, with Mono's other options. */
static bool is_rest_of_variable(const char *description)
{
	const char *options = getenv(OPTIONS_VARIABLE);
	const char *own = options ? strstr(options, PROFILE "mlpd") : NULL;

	return own && strcmp(own + strlen(PROFILE), description) == 0;
}

/* The length up to the first blank outside quotes. */
static size_t word_length(const char *text)
{
	const char *end = text;

	for (char quote = 0; *end && (quote || !isspace((unsigned char)*end)); end++) {
		if (*end == '\\' && end[1])
			end++;
		else if (*end == quote)
			quote = 0;
		else if (!quote && (*end == '"' || *end == '\''))
			quote = *end;
	}
	return (size_t)(end - text);
}

char *launch_args(const char *description)
{
	size_t length =
		is_rest_of_variable(description) ? word_length(description) : strlen(description);

	return length > strlen(SETTINGS_PREFIX) ? strndup(description, length)
	                                        : strdup(SETTINGS_PREFIX "sample");
}

static bool read_settings(const char *args, settings_complaint *complaint)
{
	settings_free(&agent.settings);
	return args && settings_parse(&agent.settings, args + strlen(SETTINGS_PREFIX), complaint);
}

static bool prepare(const char *args)
{
	clock_init();
	pthread_atfork(NULL, NULL, on_fork_child);
	return thread_init() && make_header(args);
}

static bool use_ring(struct ring *ring, const struct mlpd_error *error)
{
	if (!ring) {
		messages_print("%s; recording nothing", error->message);
		return false;
	}
	agent.ring = ring;
	agent.header.writer = ++ring->writers;
	return true;
}

static void begin(void)
{
	native_functions_begin();
	agent.live = true;
	methods_begin();
	if (!agent_records(RECORD_NATIVE))
		return;
	if (!CAN_UNWIND)
		messages_print("option 'native' needs x86-64 and glibc 2.35; going on without it");
	else if (!preload_works())
		messages_print(
			"option 'native' needs the agent in LD_PRELOAD, and a program that has no "
			"malloc of its own; going on without it");
	else
		malloc_events_start();
}

static bool claim(void)
{
	bool claimed = ring_claim(agent.ring, getpid(), &agent.header);

	if (claimed)
		agent.ring->has_mono = true;
	return claimed;
}

static void on_last_exit(int status, void *unused)
{
	(void)status;
	(void)unused;
	inprocess_writer_close();
}

static bool record_alone(const char *output, struct ring *shared)
{
	struct mlpd_error error;

	if (!use_ring(ring_create(NULL, &error), &error))
		return false;
	agent.ring->paused = shared ? shared->paused : agent.settings.paused;
	if (agent_records(RECORD_NATIVE))
		on_exit(on_last_exit, NULL);
	if (!claim())
		return false;
	return inprocess_writer_open(output, shared);
}

/* Every Mono under mlpd-record except the first writes a file of its own. */
static bool leave_shared_ring(void)
{
	struct ring *shared = agent.ring;
	char output[PATH_MAX];

	agent.live = false;
	thread_destroy();
	snprintf(output, sizeof(output), "%.*s", PATH_MAX - 1, shared->children_output);

	bool ok = *output && record_alone(output, shared);
	/* After an early start, other threads may still hold chunks of the shared ring. */
	if (!is_early)
		ring_detach(shared);
	return ok;
}

static bool launch_from_start(const char *args)
{
	const struct settings *s = &agent.settings;
	struct mlpd_error error;

	if (!read_settings(args, warn_of_option))
		return false;
	if (s->help) {
		fputs(help, stdout);
		exit(0);
	}
	if (!prepare(args))
		return false;
	if (s->shared < 0)
		return record_alone(s->output ? s->output : SETTINGS_USUAL_OUTPUT, NULL);
	if (!use_ring(ring_attach((int)s->shared, &error), &error))
		return false;
	if (claim())
		return true;
	return leave_shared_ring();
}

/*
 * Under --aot the agent's hooks would be compiled into the image, so the agent records nothing. A
 * flag in the ring gives mlpd-record the reason.
 */
static void skip_aot_compiler(const char *args)
{
	if (!read_settings(args, NULL) || agent.settings.shared < 0)
		return;

	struct ring *ring = ring_attach((int)agent.settings.shared, NULL);

	if (!ring)
		return;
	ring->saw_aot_compiler = true;
	ring_detach(ring);

	/* When it records calls, mlpd-record puts -O=-aot after its --profile option. */
	const char *options = getenv(OPTIONS_VARIABLE);
	if (agent_records(RECORD_CALLS) && options &&
	    strncmp(options, PROFILE, strlen(PROFILE)) == 0 &&
	    strncmp(options + word_length(options), SETTINGS_NO_AOT, strlen(SETTINGS_NO_AOT)) == 0)
		aot_restart_without(2);
}

bool launch(const char *args)
{
	if (aot_is_compiling()) {
		skip_aot_compiler(args);
		return false;
	}
	messages_start();
	if (is_early && agent.live && claim())
		return true;

	bool ok = is_early ? leave_shared_ring() : launch_from_start(args);
	if (ok)
		begin();
	return ok;
}

/* Unlike dlsym, a weak symbol leaves no dlerror behind in a program without Mono. */
#pragma weak mono_profiler_load

/*
 * The command that mlpd-record started joins the ring even without Mono. The command's descendants
 * join only if they have Mono.
 */
static bool joins_early(void)
{
	struct ring *ring = ring_attach((int)agent.settings.shared, NULL);

	if (!ring)
		return false;
	if (!ring->owner && (ring->command == getpid() || mono_profiler_load))
		return use_ring(ring, NULL);
	ring_detach(ring);
	return false;
}

/* False unless this process is to record its native heap for mlpd-record, and is ready to. */
static bool prepare_early(const char *args)
{
	if (!read_settings(args, NULL) || !agent_records(RECORD_NATIVE) ||
	    agent.settings.shared < 0)
		return false;
	if (mono_profiler_load && aot_is_compiling())
		return false;
	if (!joins_early())
		return false;
	return prepare(args);
}

/*
 * Under LD_PRELOAD this runs before any other library's constructor, so that their allocations are
 * recorded. Even libc's constructor, which sets `environ`, has not run yet.
 */
static __attribute__((constructor)) void launch_early(int argc, char **argv, char **environment)
{
	(void)argc;
	(void)argv;
	if (!environ)
		environ = environment;

	const char *options = getenv(OPTIONS_VARIABLE);
	const char *own = options ? strstr(options, PROFILE SETTINGS_PREFIX) : NULL;
	if (!own || !CAN_UNWIND || !preload_works())
		return;

	messages_init();

	char *args = launch_args(own + strlen(PROFILE));
	is_early = prepare_early(args);
	free(args);
	if (!is_early)
		return;
	if (agent.ring->command == getpid())
		agent.ring->fallback = agent.header;
	begin();
}

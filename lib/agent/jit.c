/* Records when the JIT compiler runs, and keeps it from inlining if the settings ask for that. */
#include "agent/thread.h"

/* Mono also reports the loading of a precompiled method, as a compilation that takes no time. */
#define MIN_COMPILE_NS 2000

/* Compilations nest through static constructors. Older ones than this are forgotten. */
#define OPEN_COMPILES 8

struct compile {
	MonoMethod *method; /* NULL once it has ended */
	uint64_t from_ns;
};

static THREAD_LOCAL struct compile compiles[OPEN_COMPILES];
static THREAD_LOCAL uint32_t depth;

static void on_begin(PROFILER, MonoMethod *method)
{
	compiles[depth++ % OPEN_COMPILES] = (struct compile){method, clock_ns()};
}

/* Mono can report an end twice, or not at all, so an end is matched by its method. */
static void on_end(PROFILER, MonoMethod *method)
{
	uint32_t above = 1;

	while (above <= OPEN_COMPILES && compiles[(depth - above) % OPEN_COMPILES].method != method)
		above++;
	if (above > OPEN_COMPILES)
		return;
	depth -= above;

	struct compile *compile = &compiles[depth % OPEN_COMPILES];
	struct annotation annotation = {.kind = ANNOTATION_COMPILING,
	                                .interval = {compile->from_ns, clock_ns()}};
	compile->method = NULL;
	if (annotation.interval.to_ns >= annotation.interval.from_ns + MIN_COMPILE_NS &&
	    thread_recording())
		thread_annotate(&annotation);
}

static void on_done(MonoProfiler *profiler, MonoMethod *method, MonoJitInfo *info)
{
	(void)info;
	on_end(profiler, method);
}

/* A method that asks for any call event is not inlined, and tail calls are the rarest one. */
static MonoProfilerCallInstrumentationFlags forbid_inlining(PROFILER, MonoMethod *method)
{
	(void)method;
	return MONO_PROFILER_CALL_INSTRUMENTATION_TAIL_CALL;
}

void jit_install(void)
{
	/* A handle has one callback for each event, and the agent uses some of these events too. */
	MonoProfilerHandle handle = mono_profiler_create(NULL);

	if (agent.settings.sampler) {
		mono_profiler_set_jit_begin_callback(handle, on_begin);
		mono_profiler_set_jit_failed_callback(handle, on_end);
		mono_profiler_set_jit_done_callback(handle, on_done);
	}
	/* For coverage, Mono 5 would overrun the caller's table with the inlined statements. */
	if (agent.settings.no_inline || agent_records(RECORD_COVERAGE))
		mono_profiler_set_call_instrumentation_filter_callback(handle, forbid_inlining);
}

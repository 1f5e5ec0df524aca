/* Chooses the methods that Mono instruments, and the moments at which coverage is written. */
#include "coverage/coverage.h"

#include <mono/metadata/assembly.h>
#include <string.h>

#include "agent/fatal_signals.h"
#include "agent/messages.h"
#include "coverage/hits.h"
#include "coverage/precompiled.h"
#include "coverage/writer.h"

/* Where every Mono keeps its class library. */
#define FRAMEWORK_FOLDER "/lib/mono/"

static _Atomic bool has_jit;

static MonoImage *image_of(MonoMethod *method)
{
	return mono_class_get_image(mono_method_get_class(method));
}

static bool is_program_image(MonoImage *image)
{
	const char *file = mono_image_get_filename(image);

	return agent.live && file && !strstr(file, FRAMEWORK_FOLDER) &&
	       !mono_image_is_dynamic(image);
}

/* Wrappers and dynamic methods have no token. */
static struct listed_method *find_listed(MonoMethod *method)
{
	uint32_t token = mono_method_get_token(method);

	if (!token || !is_program_image(image_of(method)))
		return NULL;
	catalog_add(image_of(method));
	return catalog_find(image_of(method), token);
}

static mono_bool filter_method(PROFILER, MonoMethod *method)
{
	struct listed_method *listed = find_listed(method);

	if (listed)
		listed->instrumented = true;
	return listed != NULL;
}

static void on_jit_done(PROFILER, MonoMethod *asked_for, MonoJitInfo *code)
{
	static _Atomic bool warned;
	MonoMethod *method = mono_jit_info_get_method(code);
	uint32_t token = mono_method_get_token(method);

	(void)asked_for;
	if (!token || !is_program_image(image_of(method)))
		return;

	struct listed_method *listed = catalog_find(image_of(method), token);
	if (listed && listed->instrumented) {
		catalog_complete(listed, method);
		hits_track(listed, code);
	} else if ((listed || !catalog_has(image_of(method))) && !atomic_exchange(&warned, true)) {
		messages_print(
			"coverage misses code of %s, which is precompiled or interpreted; try mono -O=-aot",
			mono_image_get_name(image_of(method)));
	}
}

static void on_chunk_created(PROFILER, const mono_byte *chunk, uintptr_t size)
{
	(void)chunk;
	(void)size;
	has_jit = true;
}

/* Under --full-aot the JIT never allocates a chunk, and the program needs its precompiled code. */
static void on_assembly_loading(PROFILER, MonoAssembly *assembly)
{
	MonoImage *image = mono_assembly_get_image(assembly);

	if (has_jit && image && is_program_image(image))
		precompiled_refuse(image);
}

static void on_domain_unloading(PROFILER, MonoDomain *domain)
{
	hits_retire(domain);
	coverage_writer_request(COVERAGE_COLLECT, COVERAGE_NO_LIMIT);
}

static void on_initialized(PROFILER)
{
	fatal_signals_catch_terminations();
	fatal_signals_catch_crashes();
}

void coverage_install(void)
{
	if (!agent_records(RECORD_COVERAGE))
		return;
	/* This turns debugging symbols on too. */
	if (!mono_profiler_enable_coverage()) {
		messages_print("Mono refuses to count coverage now");
		return;
	}
	if (!coverage_writer_start())
		return;

	/* A handle has one callback for each event, and the agent uses some of these events too. */
	MonoProfilerHandle handle = mono_profiler_create(NULL);
	mono_profiler_set_coverage_filter_callback(handle, filter_method);
	mono_profiler_set_jit_done_callback(handle, on_jit_done);
	mono_profiler_set_jit_chunk_created_callback(handle, on_chunk_created);
	mono_profiler_set_assembly_loading_callback(handle, on_assembly_loading);
	mono_profiler_set_domain_unloading_callback(handle, on_domain_unloading);
	mono_profiler_set_runtime_initialized_callback(handle, on_initialized);
}

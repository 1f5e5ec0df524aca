/* How often each statement of the program's own assemblies ran. It is written at the end. */
#include "agent/coverage.h"

#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/metadata.h>
#include <mono/metadata/tokentype.h>
#include <stdlib.h>

#include "agent/thread.h"

/* Where every Mono keeps its class library. */
#define FRAMEWORK_FOLDER "/lib/mono/"

/* A generic method has one for each compilation. */
struct instance {
	MonoImage *image;
	uint32_t token;
	MonoMethod *method;
};

struct instances {
	VEC(struct instance) all;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct instances instrumented;
static _Atomic uint64_t serial;

/* Of the method being written; Mono's callback takes no context. */
static _Thread_local struct statements {
	VEC(MonoProfilerCoverageData) all;
	char *file;
} * gathered;

static mono_bool choose(PROFILER, MonoMethod *method)
{
	struct instance instance = {mono_class_get_image(mono_method_get_class(method)),
	                            mono_method_get_token(method), method};
	const char *file = mono_image_get_filename(instance.image);

	if (!agent.live || !instance.token || !file || strstr(file, FRAMEWORK_FOLDER) ||
	    mono_image_is_dynamic(instance.image))
		return false;
	pthread_mutex_lock(&lock);

	bool kept = vec_push(&instrumented.all, instance);
	pthread_mutex_unlock(&lock);
	return kept;
}

static void on_statement(PROFILER, const MonoProfilerCoverageData *data)
{
	if (!gathered->file && data->file_name)
		gathered->file = strdup(data->file_name);
	if (!vec_push(&gathered->all, *data))
		agent.ring->dropped++;
}

static int by_offset(const void *left, const void *right)
{
	const MonoProfilerCoverageData *a = left, *b = right;

	return COMPARE(a->il_offset, b->il_offset);
}

static int by_token(const void *left, const void *right)
{
	const struct instance *a = left, *b = right;

	return a->token != b->token ? COMPARE(a->token, b->token)
	                            : COMPARE((uintptr_t)a->method, (uintptr_t)b->method);
}

/* Adds up the statements of several compilations, and returns how many ran. */
static size_t merge(struct statements *statements)
{
	MonoProfilerCoverageData *all = statements->all.items;
	size_t count = 0, hit = 0;

	qsort(all, statements->all.count, sizeof(*all), by_offset);
	for (size_t i = 0; i < statements->all.count; i++)
		if (count && all[count - 1].il_offset == all[i].il_offset)
			all[count - 1].counter += all[i].counter;
		else
			all[count++] = all[i];
	statements->all.count = count;
	for (size_t i = 0; i < count; i++)
		hit += all[i].counter != 0;
	return hit;
}

static void put_method(MonoMethod *method, const char *klass, const struct statements *statements)
{
	MonoMethodSignature *signature = mono_method_signature(method);
	char *parameters = signature ? mono_signature_get_desc(signature, true) : NULL;
	struct mlpd_event event = {
		MLPD_COVERAGE_METHOD,
		.coverage_method = {
			mono_image_get_name(mono_class_get_image(mono_method_get_class(method))),
			klass, mono_method_get_name(method), parameters, statements->file,
			mono_method_get_token(method), serial++, statements->all.count}};
	uint32_t offset = 0;

	thread_put_name(&event);
	if (thread_current && thread_current->names.chunk)
		thread_current->names.chunk->tallies[TALLY_COVERAGE]++;
	vec_each(data, &statements->all) {
		thread_put_name(&(struct mlpd_event){
			MLPD_COVERAGE_STATEMENT,
			.coverage_statement = {event.coverage_method.serial,
		                               data->il_offset - offset, data->counter, data->line,
		                               data->column}});
		offset = data->il_offset;
	}
	mono_free(parameters);
}

/* Writes a method, which need not have run, and counts it. `own` is in the order of by_token. */
static void write_method(MonoMethod *method, const char *klass, const struct instances *own,
                         size_t *next, struct mlpd_coverage_counts *counts)
{
	uint32_t token = mono_method_get_token(method);
	struct statements statements = {0};
	MonoMethod *last = NULL;

	gathered = &statements;
	for (; *next < own->all.count && own->all.items[*next].token <= token; ++*next) {
		const struct instance *instance = &own->all.items[*next];

		if (instance->token == token && instance->method != last)
			mono_profiler_get_coverage_data(agent.handle, last = instance->method,
			                                on_statement);
	}
	if (!last)
		mono_profiler_get_coverage_data(agent.handle, method, on_statement);
	gathered = NULL;

	size_t hit = statements.all.count ? merge(&statements) : 0;
	counts->methods++;
	counts->covered += hit && hit == statements.all.count;
	counts->partly_covered += hit && hit < statements.all.count;
	if (statements.all.count)
		put_method(method, klass, &statements);
	free(statements.all.items);
	free(statements.file);
}

/* A class's methods are together in the image, from `row` on. Returns the row after them. */
static int write_class(MonoImage *image, int row, const struct instances *own, size_t *next,
                       struct mlpd_coverage_counts *totals)
{
	struct mlpd_event event = {MLPD_COVERAGE_CLASS,
	                           .coverage_class.assembly = mono_image_get_name(image)};
	struct mlpd_coverage_counts *counts = &event.coverage_class.counts;
	MonoClass *klass = NULL;
	char *name = NULL;

	for (; row <= mono_image_get_table_rows(image, MONO_TABLE_METHOD); row++) {
		MonoMethod *method =
			mono_get_method(image, MONO_TOKEN_METHOD_DEF | (uint32_t)row, NULL);

		if (method && klass && mono_method_get_class(method) != klass)
			break;
		if (method && !klass)
			name = mono_type_get_name(
				mono_class_get_type(klass = mono_method_get_class(method)));
		if (method)
			write_method(method, name, own, next, counts);
	}
	event.coverage_class.name = name;
	if (name)
		thread_put_name(&event);
	totals->methods += counts->methods;
	totals->covered += counts->covered;
	totals->partly_covered += counts->partly_covered;
	mono_free(name);
	return row;
}

/* Takes the instances of that image out of the list; with NULL, those of any one image. */
static MonoImage *take_instances(MonoImage *image, struct instances *own)
{
	size_t kept = 0;

	pthread_mutex_lock(&lock);
	if (!image && instrumented.all.count)
		image = instrumented.all.items[0].image;
	vec_each(instance, &instrumented.all)
		if (instance->image != image)
			instrumented.all.items[kept++] = *instance;
		else if (!vec_push(&own->all, *instance))
			agent.ring->dropped++;
	instrumented.all.count = kept;
	pthread_mutex_unlock(&lock);
	return own->all.count ? image : NULL;
}

static bool write_next_image(void)
{
	struct instances own = {0};
	MonoImage *image = take_instances(NULL, &own);
	size_t next = 0;

	if (!image)
		return false;

	struct mlpd_event event = {MLPD_COVERAGE_ASSEMBLY,
	                           .coverage_assembly = {.name = mono_image_get_name(image),
	                                                 .guid = mono_image_get_guid(image),
	                                                 .file = mono_image_get_filename(image)}};
	qsort(own.all.items, own.all.count, sizeof(struct instance), by_token);
	for (int row = 1; row <= mono_image_get_table_rows(image, MONO_TABLE_METHOD);)
		row = write_class(image, row, &own, &next, &event.coverage_assembly.counts);
	thread_put_name(&event);
	free(own.all.items);
	return true;
}

/* Coverage is written only at the end. */
void coverage_follow(bool stopped)
{
	(void)stopped;
}

void coverage_finish(void)
{
	while (write_next_image())
		continue;
}

/* By now Mono can no longer be asked about it, so its counts are lost. */
static void on_image_unloading(PROFILER, MonoImage *image)
{
	struct instances own = {0};

	if (agent.live && agent.running && take_instances(image, &own))
		agent_say("no coverage of %s, which was unloaded", mono_image_get_name(image));
	free(own.all.items);
}

/*
 * Mono 5 counts an inlined method's statements in its caller's table, and past its end. A method
 * that asks for any call event is not inlined, and tail calls are the rarest.
 */
static MonoProfilerCallInstrumentationFlags forbid_inlining(PROFILER, MonoMethod *method)
{
	(void)method;
	return MONO_PROFILER_CALL_INSTRUMENTATION_TAIL_CALL;
}

void coverage_install(void)
{
	if (!agent_records(RECORD_COVERAGE))
		return;
	if (!mono_profiler_enable_coverage()) {
		agent_say("Mono refuses to count coverage now");
		return;
	}
	mono_profiler_set_coverage_filter_callback(agent.handle, choose);
	mono_profiler_set_call_instrumentation_filter_callback(mono_profiler_create(NULL),
	                                                       forbid_inlining);
	mono_profiler_set_image_unloading_callback(agent.handle, on_image_unloading);
}

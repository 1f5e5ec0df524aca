/* Drives the two passes of a timeline: the first learns the names, and the second builds. */
#include "timeline/timeline.h"

#include "base/error.h"
#include "timeline/builder.h"
#include "trace/native_events.h"
#include "trace/pass.h"
#include "trace/span_reader.h"

struct timeline_job {
	struct timeline *timeline;
	struct trace_index index;
	struct thrown_classes thrown;
	struct timeline_builder *builder; /* of the current process, or NULL */
};

static int preview_throws(void *context, const struct mlpd_event *events, size_t count,
                          struct mlpd_error *error)
{
	struct timeline_job *job = context;

	for (const struct mlpd_event *e = events; e < events + count; e++)
		if (e->kind == MLPD_THROW && !thrown_classes_preview(&job->thrown, e))
			return error_memory(error);
	return 0;
}

static int begin_process(void *context, size_t number, struct mlpd_error *error)
{
	struct timeline_job *job = context;
	struct process *process = job->index.processes.items[number];

	builder_free(job->builder);
	job->builder = builder_create(job->timeline, process, error);
	if (!job->builder)
		return -1;
	job->builder->thrown = &job->thrown;
	thrown_classes_begin(&job->thrown, process);
	return 0;
}

/* The builder holds the same `error`, and sets it. */
static int add_events(void *context, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	struct timeline_builder *builder = ((struct timeline_job *)context)->builder;

	(void)error;
	if (events->kind == MLPD_HEADER)
		return 0;
	for (const struct mlpd_event *e = events; e < events + count && !builder->failed; e++) {
		if (e->time_ns > builder->last_ns && e->kind != MLPD_BUFFER &&
		    e->time_ns <= builder->process->to_ns)
			builder->last_ns = e->time_ns;
		builder_thread_event(builder, e);
		builder_runtime_event(builder, e);
		if (KIND_BIT(e->kind) & KINDS_NATIVE)
			builder_native_event(builder, e);
		if (e->kind == MLPD_SYMBOL)
			builder_symbol_event(builder, e);
	}
	return builder->failed ? -1 : 0;
}

static int end_process(void *context, struct mlpd_error *error)
{
	struct timeline_builder *builder = ((struct timeline_job *)context)->builder;

	(void)error;
	builder_end_threads(builder);
	builder_end_native(builder);
	builder_add_spans(builder);
	builder_replay(builder);
	return builder->failed ? -1 : 0;
}

int timeline_add(struct timeline *timeline, struct event_source *source, struct mlpd_error *error)
{
	struct timeline_job job = {.timeline = timeline};
	struct pass first = {.batch = preview_throws, .context = &job};
	struct pass second = {
		.begin = begin_process, .batch = add_events, .end = end_process, .context = &job};
	int result = pass_first(source, &job.index, first, error);

	timeline->remarks.kinds |= job.index.kinds;
	if (result == 0)
		result = span_reader_run(source, &job.index, &(struct span_request){0}, error);
	if (result == 0)
		result = pass_again(source, job.index.processes.count, second, error);
	builder_free(job.builder);
	thrown_classes_free(&job.thrown);
	trace_index_free(&job.index);
	return result;
}

void timeline_free(struct timeline *timeline)
{
	map_free(&timeline->processes);
}

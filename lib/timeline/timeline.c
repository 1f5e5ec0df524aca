#include "timeline/timeline.h"

#include "timeline/builder.h"
#include "trace/native_events.h"
#include "trace/trace_index.h"

static int take_events(struct timeline_builder *builder, const struct mlpd_event *events,
                       size_t count)
{
	for (const struct mlpd_event *e = events; e < events + count && !builder->failed; e++) {
		if (e->time_ns > builder->last_ns && e->kind != MLPD_BUFFER &&
		    e->time_ns <= builder->process->to_ns)
			builder->last_ns = e->time_ns;
		builder_thread_event(builder, e);
		builder_runtime_event(builder, e);
		if (KIND_BIT(e->kind) & KINDS_NATIVE)
			builder_native_event(builder, e);
	}
	return builder->failed ? -1 : 0;
}

/* The draft is NULL before the first process. */
static int end_process(struct timeline_builder *builder)
{
	if (!builder)
		return 0;
	builder_end_threads(builder);
	builder_end_native(builder);
	builder_replay(builder);
	return builder->failed ? -1 : 0;
}

static int second_pass(struct timeline *timeline, struct event_source *source,
                       const struct trace_index *index, struct timeline_builder **builder,
                       struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count, headers = 0;
	int result;

	while ((result = source->next(source, &events, &count, error)) > 0) {
		if (*builder && events->kind != MLPD_HEADER) {
			if (take_events(*builder, events, count) < 0)
				return -1;
			continue;
		}

		struct process *process = trace_index_next_process(index, &headers, error);
		if (!process || end_process(*builder) < 0)
			return -1;
		builder_free(*builder);
		*builder = builder_create(timeline, process, error);
		if (!*builder)
			return -1;
		(*builder)->end_ns = index->summaries.items[headers - 1].last_ns;
	}
	return result < 0 ? -1 : end_process(*builder);
}

int timeline_add(struct timeline *timeline, struct event_source *source, struct mlpd_error *error)
{
	struct trace_index index = {0};
	struct timeline_builder *builder = NULL;
	int result = trace_index_read(&index, source, error);

	timeline->remarks.kinds |= index.kinds;
	if (result == 0)
		result = second_pass(timeline, source, &index, &builder, error);
	builder_free(builder);
	trace_index_free(&index);
	return result;
}

void timeline_free(struct timeline *timeline)
{
	map_free(&timeline->processes);
}

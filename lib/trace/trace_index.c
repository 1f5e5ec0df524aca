/* Builds the index of a trace from the batches of a first pass. */
#include "trace/trace_index.h"

#include <stdlib.h>

#include "base/error.h"
#include "trace/pass.h"

static int begin_process(struct trace_index *index, const struct mlpd_header *header,
                         struct mlpd_error *error)
{
	struct process *process = process_create(header);

	if (process && vec_push(&index->processes, process))
		return 0;
	process_free(process);
	return error_memory(error);
}

int trace_index_add(struct trace_index *index, const struct mlpd_event *events, size_t count,
                    struct mlpd_error *error)
{
	if (events->kind == MLPD_HEADER)
		return begin_process(index, events->header, error);

	struct process *process = index->processes.items[index->processes.count - 1];
	uint64_t kinds = 0, last_ns = process->last_ns;
	for (size_t i = 0; i < count; i++) {
		const struct mlpd_event *e = &events[i];
		uint64_t time_ns =
			unlikely(e->flags & MLPD_HAS_STEPS) ? e->call.last_ns : e->time_ns;

		kinds |= KIND_BIT(e->kind);
		last_ns = MAX(last_ns, time_ns);
	}
	process->last_ns = last_ns;
	process->kinds |= kinds;
	index->kinds |= kinds;
	if (!(kinds & PROCESS_NAMING_KINDS))
		return 0;
	for (size_t i = 0; i < count; i++)
		if (KIND_BIT(events[i].kind) & PROCESS_NAMING_KINDS &&
		    !process_add_event(process, &events[i]))
			return error_memory(error);
	return 0;
}

int trace_index_finish(struct trace_index *index, struct mlpd_error *error)
{
	vec_each(process, &index->processes)
		if (!threads_finish(&(*process)->threads) || !idle_finish(*process) ||
		    !counters_finish(&(*process)->counters))
			return error_memory(error);
	return 0;
}

int trace_index_read(struct trace_index *index, struct event_source *source,
                     struct mlpd_error *error)
{
	return pass_first(source, index, (struct pass){0}, error) < 0
	               ? -1
	               : source->rewind(source, error);
}

struct process *trace_index_next_process(const struct trace_index *index, size_t *headers_seen,
                                         struct mlpd_error *error)
{
	if (*headers_seen < index->processes.count)
		return index->processes.items[(*headers_seen)++];
	error_changed(error);
	return NULL;
}

bool trace_index_marks_spans(const struct trace_index *index)
{
	vec_each(process, &index->processes)
		if ((*process)->marks_spans)
			return true;
	return false;
}

void trace_index_free(struct trace_index *index)
{
	vec_each(process, &index->processes)
		process_free(*process);
	free(index->processes.items);
	*index = (struct trace_index){0};
}

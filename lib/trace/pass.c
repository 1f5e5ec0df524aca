/* The one loop that reads an event source for an analysis. */
#include "trace/pass.h"

#include "base/error.h"

static int end_process(struct pass pass, size_t begun, struct mlpd_error *error)
{
	return begun && pass.end ? pass.end(pass.context, error) : 0;
}

static int run(struct event_source *source, struct trace_index *index, size_t most_processes,
               struct pass pass, struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count, begun = 0;
	int result;

	while ((result = source->next(source, &events, &count, error)) > 0) {
		if (index && trace_index_add(index, events, count, error) < 0)
			return -1;
		if (events->kind == MLPD_HEADER) {
			if (begun == most_processes)
				return error_changed(error);
			if (end_process(pass, begun, error) < 0 ||
			    (pass.begin && pass.begin(pass.context, begun, error) < 0))
				return -1;
			begun++;
		}
		result = pass.batch ? pass.batch(pass.context, events, count, error) : 0;
		if (result)
			return result == PASS_STOP ? 0 : -1;
	}
	return result < 0 ? -1 : end_process(pass, begun, error);
}

int pass_run(struct event_source *source, struct pass pass, struct mlpd_error *error)
{
	return run(source, NULL, SIZE_MAX, pass, error);
}

int pass_first(struct event_source *source, struct trace_index *index, struct pass pass,
               struct mlpd_error *error)
{
	return run(source, index, SIZE_MAX, pass, error) < 0 ? -1
	                                                     : trace_index_finish(index, error);
}

int pass_again(struct event_source *source, size_t processes, struct pass pass,
               struct mlpd_error *error)
{
	return source->rewind(source, error) < 0 ? -1 : run(source, NULL, processes, pass, error);
}

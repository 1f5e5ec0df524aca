#include "trace/trace_index.h"

#include <stdlib.h>

#include "base/error.h"

static int begin_process(struct survey *survey, const struct mlpd_header *header,
                         struct mlpd_error *error)
{
	struct names *names = names_create(header);

	if (names && vec_push(&survey->extents, (struct extent){0}) &&
	    vec_push(&survey->processes, names))
		return 0;
	names_free(names);
	return error_memory(error);
}

int survey_note(struct survey *survey, const struct mlpd_event *events, size_t count,
                struct mlpd_error *error)
{
	if (events->kind == MLPD_HEADER)
		return begin_process(survey, events->header, error);

	struct extent *extent = &survey->extents.items[survey->extents.count - 1];
	uint64_t kinds = 0, last_ns = extent->last_ns;
	for (size_t i = 0; i < count; i++) {
		const struct mlpd_event *e = &events[i];
		uint64_t time_ns =
			unlikely(e->flags & MLPD_HAS_STEPS) ? e->call.last_ns : e->time_ns;

		kinds |= KIND_BIT(e->kind);
		last_ns = time_ns > last_ns ? time_ns : last_ns;
	}
	*extent = (struct extent){extent->kinds | kinds, last_ns};
	survey->kinds |= kinds;
	if (!(kinds & NAMES_KINDS))
		return 0;

	struct names *names = survey->processes.items[survey->processes.count - 1];
	for (size_t i = 0; i < count; i++)
		if (KIND_BIT(events[i].kind) & NAMES_KINDS && !names_note(names, &events[i]))
			return error_memory(error);
	return 0;
}

int survey_settle(struct survey *survey, struct mlpd_error *error)
{
	vec_each(names, &survey->processes)
		if (!threads_settle(&(*names)->threads) || !idle_settle(*names) ||
		    !counters_settle(&(*names)->counters))
			return error_memory(error);
	return 0;
}

int survey_read(struct survey *survey, struct feed *feed, struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count;
	int result;

	while ((result = feed->next(feed, &events, &count, error)) > 0)
		if (survey_note(survey, events, count, error) < 0)
			return -1;
	return result < 0 || survey_settle(survey, error) < 0 ? -1 : feed->rewind(feed, error);
}

struct names *survey_next_process(const struct survey *survey, size_t *headers_seen,
                                  struct mlpd_error *error)
{
	if (*headers_seen < survey->processes.count)
		return survey->processes.items[(*headers_seen)++];
	error_changed(error);
	return NULL;
}

void survey_free(struct survey *survey)
{
	vec_each(names, &survey->processes)
		names_free(*names);
	free(survey->processes.items);
	free(survey->extents.items);
	*survey = (struct survey){0};
}

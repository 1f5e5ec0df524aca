#include "timeline/timeline.h"

#include "timeline/builder.h"
#include "trace/native_events.h"
#include "trace/trace_index.h"

static int take_events(struct draft *draft, const struct mlpd_event *events, size_t count)
{
	for (const struct mlpd_event *e = events; e < events + count && !draft->failed; e++) {
		if (e->time_ns > draft->last_ns && e->kind != MLPD_BUFFER &&
		    e->time_ns <= draft->names->to_ns)
			draft->last_ns = e->time_ns;
		draft_thread_event(draft, e);
		draft_runtime_event(draft, e);
		if (KIND_BIT(e->kind) & TYPES_NATIVE)
			draft_native_event(draft, e);
	}
	return draft->failed ? -1 : 0;
}

/* The draft is NULL before the first process. */
static int end_process(struct draft *draft)
{
	if (!draft)
		return 0;
	draft_end_threads(draft);
	draft_end_native(draft);
	draft_play(draft);
	return draft->failed ? -1 : 0;
}

static int second_pass(struct timeline *timeline, struct feed *feed, const struct survey *survey,
                       struct draft **draft, struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count, headers = 0;
	int result;

	while ((result = feed->next(feed, &events, &count, error)) > 0) {
		if (*draft && events->kind != MLPD_HEADER) {
			if (take_events(*draft, events, count) < 0)
				return -1;
			continue;
		}

		struct names *names = survey_next_process(survey, &headers, error);
		if (!names || end_process(*draft) < 0)
			return -1;
		draft_free(*draft);
		*draft = draft_create(timeline, names, error);
		if (!*draft)
			return -1;
		(*draft)->end_ns = survey->extents.items[headers - 1].last_ns;
	}
	return result < 0 ? -1 : end_process(*draft);
}

int timeline_add(struct timeline *timeline, struct feed *feed, struct mlpd_error *error)
{
	struct survey survey = {0};
	struct draft *draft = NULL;
	int result = survey_read(&survey, feed, error);

	timeline->remarks.kinds |= survey.kinds;
	if (result == 0)
		result = second_pass(timeline, feed, &survey, &draft, error);
	draft_free(draft);
	survey_free(&survey);
	return result;
}

void timeline_free(struct timeline *timeline)
{
	map_free(&timeline->processes);
}

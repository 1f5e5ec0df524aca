/* Numbers tracks, and names each, like the process, just before its first item goes to the sink. */
#include <stdlib.h>

#include "timeline/builder.h"

/* When the track's thread first shows anything. */
static uint64_t rank_of(const struct track *track)
{
	uint64_t first_ns = UINT64_MAX;

	for (size_t i = 0; track->lane <= LANE_EVENTS && i <= LANE_EVENTS; i++) {
		const struct track *sibling = track - track->lane + i;

		if (sibling->used && sibling->first_ns < first_ns)
			first_ns = sibling->first_ns;
	}
	return first_ns;
}

static int by_rank(const void *left, const void *right)
{
	const struct track *a = *(struct track *const *)left, *b = *(struct track *const *)right;

	return rank_of(a) != rank_of(b) ? COMPARE(rank_of(a), rank_of(b)) : COMPARE(a, b);
}

void draft_number_tracks(struct draft *draft)
{
	VEC(struct track *) used = {0};

	vec_each(track, &draft->tracks)
		if (track->used && track->lane <= LANE_PROCESS)
			draft_check(draft, vec_push(&used, track));
	vec_sort(&used, by_rank);
	vec_each(track, &used)
		(*track)->number = ++draft->timeline->tracks;
	free(used.items);
}

static void give(struct draft *draft, struct timeline_item *item)
{
	struct timeline_sink *sink = draft->timeline->sink;

	item->process = draft->process;
	if (draft_check(draft, !draft->text.errnum))
		draft->failed = sink->take(sink, item, draft->error) < 0;
}

/* The name is draft->text, which this empties. */
static void give_name(struct draft *draft, enum timeline_kind kind, uint32_t track)
{
	give(draft,
	     &(struct timeline_item){kind, .track = track, .name = out_string(&draft->text)});
	draft->text.length = 0;
}

/* Not after its file, since a pipe must give the same. */
static void name_process(struct draft *draft)
{
	struct timeline *timeline = draft->timeline;
	struct map *taken = &timeline->processes;
	uint32_t pid = draft->names->header.pid;

	if (timeline->spare < taken->count)
		timeline->spare = (uint32_t)taken->count;
	draft->process = pid <= INT32_MAX ? pid : 0;
	while (!draft->process || map_get(taken, draft->process))
		draft->process = ++timeline->spare;
	draft_check(draft, map_set(taken, draft->process, 1));
	out_text(&draft->text, draft->program ? draft->program : "mono");
	if (pid && pid != draft->process) {
		out_text(&draft->text, " (real pid ");
		out_unsigned(&draft->text, pid);
		out_char(&draft->text, ')');
	}
	give_name(draft, TIMELINE_PROCESS, 0);
}

static void name_track(struct draft *draft, struct track *track)
{
	out_text(&draft->text, track->name);
	if (track->lane == LANE_SAMPLES && track[-1].used)
		out_text(&draft->text, " (samples)");
	if (track->lane == LANE_EVENTS)
		out_text(&draft->text, " (events)");
	give_name(draft, TIMELINE_TRACK, track->number);
	track->named = true;
}

void draft_give(struct draft *draft, struct track *track, struct timeline_item item)
{
	if (!draft->process)
		name_process(draft);
	if (track->number && !track->named)
		name_track(draft, track);
	item.track = track->number;
	item.category = track->category;
	give(draft, &item);
}

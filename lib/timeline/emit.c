/* Sends items to the sink, and names each track and process just before its first item. */
#include <stdlib.h>

#include "timeline/builder.h"

_Static_assert(LANE_CALLS == 0 && LANE_EVENTS == 2, "a lane is an offset among a thread's tracks");

/* The time of the first record on any track of the same thread. Spans come before all threads. */
static uint64_t rank_of(const struct track *track)
{
	uint64_t first_ns = track->lane == LANE_SPANS ? 0 : UINT64_MAX;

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

void builder_number_tracks(struct timeline_builder *builder)
{
	VEC(struct track *) used = {0};

	vec_each(track, &builder->tracks)
		if (track->used && track->lane <= LANE_PROCESS)
			builder_check(builder, vec_push(&used, track));
	vec_sort(&used, by_rank);
	vec_each(track, &used)
		(*track)->number = ++builder->timeline->tracks;
	free(used.items);
}

static void emit(struct timeline_builder *builder, struct timeline_item item)
{
	struct timeline *timeline = builder->timeline;

	item.process = builder->pid;
	if (!builder->failed)
		builder->failed = timeline->sink(timeline->sink_context, &item, builder->error) < 0;
}

/* A process is not named after its file, since a pipe must give the same output. */
static void name_process(struct timeline_builder *builder)
{
	struct timeline *timeline = builder->timeline;
	struct map *taken = &timeline->processes;
	uint32_t pid = builder->process->header.pid;

	timeline->spare = MAX(timeline->spare, (uint32_t)taken->count);
	builder->pid = pid <= INT32_MAX ? pid : 0;
	while (!builder->pid || map_get(taken, builder->pid))
		builder->pid = ++timeline->spare;
	builder_check(builder, map_set(taken, builder->pid, 1));

	const char *name = builder->program ? builder->program : "mono";
	if (pid && pid != builder->pid)
		name = builder_text(builder,
		                    labels_remark(&builder->labels, "%s (real pid %u)", name, pid));
	emit(builder, (struct timeline_item){.kind = TIMELINE_PROCESS, .name = name});
}

static void name_track(struct timeline_builder *builder, struct track *track)
{
	const char *suffix = track->lane == LANE_EVENTS ? " (events)" : "";

	if (track->lane == LANE_SAMPLES && track[-1].used)
		suffix = " (samples)";

	uint32_t label = labels_remark(&builder->labels, "%s%s", track->name, suffix);
	emit(builder, (struct timeline_item){.kind = TIMELINE_TRACK,
	                                     .track = track->number,
	                                     .name = builder_text(builder, label)});
	track->named = true;
}

void builder_emit(struct timeline_builder *builder, struct track *track, struct timeline_item item)
{
	if (!builder->pid)
		name_process(builder);
	if (track->number && !track->named)
		name_track(builder, track);
	item.track = track->number;
	item.category = track->category;
	emit(builder, item);
}

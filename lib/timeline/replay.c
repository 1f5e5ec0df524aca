/* Turns the sorted records of each track into items for the sink, timed from the origin. */
#include <stdlib.h>

#include "base/units.h"
#include "timeline/builder.h"

/* The allocation rate is an average over steps, of which there are at most about this many. */
#define RATE_STEPS 1000

/* CPU times come in hundredths of a second, so a share over a shorter time is noise. */
#define CPU_STEP_NS (200 * (uint64_t)NS_PER_MS)

/* How many open slices an end record searches. No real track has this many that overlap. */
#define MAX_OVERLAPPING 256

struct slice {
	uint64_t begin_ns;
	uint32_t label;
	uint32_t node; /* of a sampled frame */
};

struct replayer {
	struct timeline_builder *builder;
	uint64_t origin_ns; /* on the trace's clock */
	struct period period;
	uint64_t rate_step_ns;
	VEC(uint32_t) path;
	VEC(const char *) path_names;
	/* The track being replayed. */
	struct track *track;
	VEC(struct slice) open;
	size_t begun;      /* how many of the open slices have been emitted */
	uint64_t next_ns;  /* the earliest time that the next item can have */
	bool has_previous; /* a sample or a reading, at previous_ns */
	uint64_t previous_ns;
	double amount;
};

/* Converts a time on the trace's clock. UINT64_MAX, for never, stays as it is. */
static uint64_t since_origin(const struct replayer *replay, uint64_t time_ns)
{
	return time_ns == UINT64_MAX ? time_ns : time_ns - replay->origin_ns;
}

/*
 * Viewers work out nesting from times in floating point, and misplace a slice that is empty or
 * shares an edge at a fraction of a microsecond. So sampled frames, which share most of their
 * edges, lie on whole microseconds, and any other edge comes at least 1 ns after the one before.
 */
static void emit_labelled(struct replayer *replay, struct timeline_item item, uint32_t label)
{
	item.name = builder_text(replay->builder, label);
	item.time_ns = MAX(item.time_ns, replay->next_ns);
	replay->next_ns = item.time_ns +
	                  (item.kind != TIMELINE_INSTANT && replay->track->lane != LANE_SAMPLES);
	builder_emit(replay->builder, replay->track, item);
}

static void begin_slices(struct replayer *replay)
{
	for (; replay->begun < replay->open.count; replay->begun++) {
		const struct slice *slice = &replay->open.items[replay->begun];

		emit_labelled(
			replay,
			(struct timeline_item){.kind = TIMELINE_BEGIN, .time_ns = slice->begin_ns},
			slice->label);
	}
}

static void count_slice(struct timeline_remarks *remarks, uint64_t duration_ns)
{
	remarks->slices++;
	for (size_t i = 0; i < TIMELINE_DECADES && duration_ns; i++, duration_ns /= 10)
		remarks->slices_from[i]++;
}

static void end_slices(struct replayer *replay, size_t depth, uint64_t time_ns)
{
	struct timeline *timeline = replay->builder->timeline;
	enum lane lane = replay->track->lane;

	for (; replay->open.count > depth; replay->open.count--) {
		const struct slice *slice = &replay->open.items[replay->open.count - 1];
		uint64_t duration_ns = MAX(time_ns, slice->begin_ns) - slice->begin_ns;

		if (lane == LANE_SAMPLES && replay->begun < replay->open.count &&
		    duration_ns < MAX(timeline->options.min_duration_ns, 1)) {
			timeline->remarks.short_slices += duration_ns > 0;
			continue;
		}
		if (lane <= LANE_SAMPLES)
			count_slice(&timeline->remarks, duration_ns);
		begin_slices(replay);
		emit_labelled(replay,
		              (struct timeline_item){.kind = TIMELINE_END, .time_ns = time_ns},
		              slice->label);
		replay->begun--;
	}
}

static void open_slice(struct replayer *replay, struct slice slice)
{
	builder_check(replay->builder, vec_push(&replay->open, slice));
}

/* The depth of the innermost open slice with that label, or else the number of open slices. */
static size_t depth_of(const struct replayer *replay, uint32_t label)
{
	for (size_t depth = replay->open.count;
	     depth-- && replay->open.count - depth <= MAX_OVERLAPPING;)
		if (replay->open.items[depth].label == label)
			return depth;
	return replay->open.count;
}

static void replay_begin(struct replayer *replay, uint32_t label, uint64_t time_ns)
{
	/* An open slice of the same name has lost its end, so its length is unknown. */
	if (replay->track->lane != LANE_CALLS && replay->track->lane != LANE_SPANS)
		end_slices(replay, depth_of(replay, label), 0);
	open_slice(replay, (struct slice){.begin_ns = time_ns, .label = label});
}

/* Fills replay->path with the nodes of a stack, leaf first. */
static void find_path(struct replayer *replay, uint32_t node)
{
	replay->path.count = 0;
	while (node && builder_check(replay->builder, vec_push(&replay->path, node)))
		node = replay->builder->tree.nodes.items[node].parent;
}

static uint32_t label_of(const struct replayer *replay, uint32_t node)
{
	return (uint32_t)replay->builder->tree.nodes.items[node].frame;
}

static void replay_instant(struct replayer *replay, const struct record *record, uint64_t time_ns)
{
	find_path(replay, record->node);

	size_t depth = replay->path.count;
	if (!builder_check(replay->builder, vec_reserve(&replay->path_names, depth)))
		return;
	for (size_t i = 0; i < depth; i++)
		replay->path_names.items[depth - 1 - i] =
			builder_text(replay->builder, label_of(replay, replay->path.items[i]));
	begin_slices(replay);
	emit_labelled(replay,
	              (struct timeline_item){.kind = TIMELINE_INSTANT,
	                                     .time_ns = time_ns,
	                                     .stack = replay->path_names.items,
	                                     .depth = depth},
	              record->label);
}

static uint64_t whole_us(uint64_t time_ns)
{
	return time_ns - time_ns % NS_PER_US;
}

/* The last sample of a run stands for one period, cut off at its thread's end. */
static void end_samples(struct replayer *replay)
{
	uint64_t limit_ns = MIN(replay->track->limit_ns, replay->builder->process->to_ns);
	uint64_t end_ns =
		MIN(replay->previous_ns + replay->period.ns, since_origin(replay, limit_ns));

	end_slices(replay, 0, whole_us(MAX(end_ns, replay->previous_ns + NS_PER_US)));
}

static void replay_sample(struct replayer *replay, uint32_t node, uint64_t time_ns)
{
	size_t shared = 0;

	if (time_ns - replay->previous_ns > replay->period.longest_gap_ns)
		end_samples(replay);
	replay->previous_ns = time_ns;
	find_path(replay, node);

	const uint32_t *path = replay->path.items;
	size_t left = replay->path.count;
	for (; left && shared < replay->open.count &&
	       replay->open.items[shared].node == path[left - 1];
	     left--)
		shared++;
	end_slices(replay, shared, whole_us(time_ns));
	while (left--)
		open_slice(replay, (struct slice){.begin_ns = whole_us(time_ns),
		                                  .label = label_of(replay, path[left]),
		                                  .node = path[left]});
}

static void emit_value(struct replayer *replay, uint64_t time_ns, double value)
{
	builder_emit(replay->builder, replay->track,
	             (struct timeline_item){.kind = TIMELINE_COUNTER,
	                                    .time_ns = time_ns,
	                                    .name = replay->track->name,
	                                    .value = value});
}

/* A viewer holds a value until the next value, so a step without allocations needs a 0. */
static void end_rate_step(struct replayer *replay, uint64_t next_ns)
{
	uint64_t step_ns = replay->rate_step_ns;

	emit_value(replay, replay->previous_ns, replay->amount * NS_PER_SECOND / (double)step_ns);
	if (next_ns - replay->previous_ns > step_ns)
		emit_value(replay, replay->previous_ns + step_ns, 0);
	replay->amount = 0;
}

static void replay_allocation(struct replayer *replay, uint64_t time_ns, double bytes)
{
	time_ns -= time_ns % replay->rate_step_ns;
	if (replay->has_previous && time_ns != replay->previous_ns)
		end_rate_step(replay, time_ns);
	replay->has_previous = true;
	replay->previous_ns = time_ns;
	replay->amount += bytes;
}

static void replay_cpu(struct replayer *replay, uint64_t time_ns, double used_ns)
{
	uint64_t step_ns = time_ns - replay->previous_ns;

	if (replay->has_previous && step_ns < CPU_STEP_NS)
		return;
	if (replay->has_previous && used_ns >= replay->amount)
		emit_value(replay, replay->previous_ns,
		           (used_ns - replay->amount) / (double)step_ns * 100);
	replay->has_previous = true;
	replay->previous_ns = time_ns;
	replay->amount = used_ns;
}

/* The step of the allocation rate: 1, 2 or 5 times a power of ten. */
static uint64_t rate_step(uint64_t length_ns)
{
	uint64_t step_ns = ALLOC_STEP_NS;

	for (unsigned i = 0; length_ns / step_ns > RATE_STEPS; i++)
		step_ns = i % 3 == 1 ? step_ns / 2 * 5 : step_ns * 2;
	return step_ns;
}

static void replay_record(struct replayer *replay, const struct record *record)
{
	uint64_t time_ns = record->key.time_ns - replay->origin_ns;

	if (record->kind == RECORD_BEGIN)
		replay_begin(replay, record->label, time_ns);
	else if (record->kind == RECORD_END)
		end_slices(replay, depth_of(replay, record->label), time_ns);
	else if (record->kind == RECORD_INSTANT)
		replay_instant(replay, record, time_ns);
	else if (record->kind == RECORD_SAMPLE)
		replay_sample(replay, record->node, time_ns);
	else if (replay->track->lane == LANE_ALLOCATION)
		replay_allocation(replay, time_ns, record->value);
	else if (replay->track->lane == LANE_CPU)
		replay_cpu(replay, time_ns, record->value);
	else
		emit_value(replay, time_ns, record->value);
}

/* Ends the track that is being replayed, if any, and begins `next`. */
static void change_track(struct replayer *replay, struct track *next)
{
	struct track *track = replay->track;

	if (track && track->lane == LANE_SAMPLES)
		end_samples(replay);
	else if (track && track->lane == LANE_ALLOCATION)
		end_rate_step(replay, UINT64_MAX);
	else if (track)
		end_slices(replay, 0,
		           since_origin(replay, MAX(replay->builder->last_ns, track->first_ns)));
	replay->track = next;
	replay->next_ns = replay->previous_ns = 0;
	replay->has_previous = false;
	replay->amount = 0;
}

/* Not all viewers take negative times. If there would be any, an instant marks time zero. */
static uint64_t choose_origin(struct timeline_builder *builder, uint64_t first_ns)
{
	uint64_t zero_ns = builder->process->header.zero_ns;

	if (first_ns >= zero_ns)
		return zero_ns;
	builder_mark(builder, TRACK_RUNTIME, zero_ns, RECORD_INSTANT,
	             labels_remark(&builder->labels, "time zero"));
	return zero_ns - ((zero_ns - first_ns) / NS_PER_MS + 1) * NS_PER_MS;
}

static void replay_records(struct replayer *replay)
{
	struct timeline_builder *builder = replay->builder;
	struct record record;
	int result = 0;

	while (!builder->failed &&
	       (result = sorter_next(&builder->sorter, &record, builder->error)) > 0) {
		struct track *track = &builder->tracks.items[record.key.group];

		if (!track->used || record.key.time_ns < track->first_ns)
			continue;
		if (track != replay->track)
			change_track(replay, track);
		replay_record(replay, &record);
	}
	builder->failed |= result < 0;
	change_track(replay, NULL);
}

void builder_replay(struct timeline_builder *builder)
{
	struct replayer replay = {.builder = builder};
	uint64_t first_ns = UINT64_MAX;

	vec_each(track, &builder->tracks)
		if (track->used)
			first_ns = MIN(first_ns, track->first_ns);
	if (first_ns == UINT64_MAX)
		return;
	replay.origin_ns = choose_origin(builder, first_ns);
	replay.period = period_from_gaps(&builder->gaps, builder->process->sampling);
	replay.rate_step_ns = rate_step(MAX(builder->last_ns, first_ns) - first_ns);
	builder->failed = builder->failed || sorter_finish(&builder->sorter, builder->error) < 0;
	builder_number_tracks(builder);
	replay_records(&replay);
	free(replay.path.items);
	free(replay.path_names.items);
	free(replay.open.items);
}

/* Creates a timeline builder, and adds tracks, labels and records to it. */
#include "timeline/builder.h"

#include <stdlib.h>

#include "base/error.h"

#define TRACK(kind, title, group) .lane = (kind), .name = (title), .category = (group)
static const struct track usual_tracks[] = {
	[TRACK_MARKS] = {TRACK(LANE_PROCESS, "Marks", "span")},
	[TRACK_THREADLESS] = {TRACK(LANE_PROCESS, "Samples of unknown threads", "sample")},
	[TRACK_PAUSES] = {TRACK(LANE_PROCESS, "GC pauses", "gc")},
	[TRACK_COLLECTIONS] = {TRACK(LANE_PROCESS, "GC collections", "gc")},
	[TRACK_SNAPSHOTS] = {TRACK(LANE_PROCESS, "Heap snapshots", "gc")},
	[TRACK_JIT] = {TRACK(LANE_PROCESS, "JIT", "jit")},
	[TRACK_CLASSES] = {TRACK(LANE_PROCESS, "Class loads", "load")},
	[TRACK_RUNTIME] = {TRACK(LANE_PROCESS, "Runtime", "runtime")},
	[TRACK_HEAP_SIZE] = {TRACK(LANE_LEVEL, "Heap size (bytes)", "counter")},
	[TRACK_LIVE_BYTES] = {TRACK(LANE_LEVEL, "Live objects (bytes)", "counter")},
	[TRACK_NATIVE_BYTES] = {TRACK(LANE_LEVEL, "Native heap (bytes)", "counter")},
	[TRACK_ALLOCATION] = {TRACK(LANE_ALLOCATION, "Allocation rate (bytes/s)", "counter")},
};

struct timeline_builder *builder_create(struct timeline *timeline, struct process *process,
                                        struct mlpd_error *error)
{
	struct timeline_builder *builder = calloc(1, sizeof(*builder));
	bool ok = builder && calltree_init(&builder->tree);

	for (size_t i = 0; ok && i < COUNT_OF(usual_tracks); i++)
		ok = vec_push(&builder->tracks, usual_tracks[i]);
	if (!ok) {
		builder_free(builder);
		error_memory(error);
		return NULL;
	}
	if (process->sampling.alloc_mean)
		builder->tracks.items[TRACK_ALLOCATION].name =
			"Allocation rate, estimated (bytes/s)";
	if (process->sampling.native_mean)
		builder->tracks.items[TRACK_NATIVE_BYTES].name = "Native heap, estimated (bytes)";
	builder->timeline = timeline;
	builder->process = process;
	builder->error = error;
	builder->labels.options = timeline->options.frames;
	builder_begin_threads(builder);
	return builder;
}

bool builder_check(struct timeline_builder *builder, bool ok)
{
	if (!ok && !builder->failed) {
		builder->failed = true;
		error_memory(builder->error);
	}
	return !builder->failed;
}

const char *builder_text(struct timeline_builder *builder, uint32_t label)
{
	return builder_check(builder, label != NO_LABEL) ? labels_text(&builder->labels, label)
	                                                 : "";
}

uint32_t builder_track(struct timeline_builder *builder, enum lane lane, const char *name,
                       const char *category)
{
	struct track track = {.lane = lane, .name = name, .category = category};

	builder_check(builder,
	              builder->tracks.count < UINT32_MAX && vec_push(&builder->tracks, track));
	return (uint32_t)builder->tracks.count - 1;
}

void builder_add(struct timeline_builder *builder, uint32_t index, uint64_t time_ns,
                 struct record record)
{
	if (!builder_check(builder, record.label != NO_LABEL))
		return;

	struct track *track = &builder->tracks.items[index];
	/* An idle sample only ends slices, and an end alone is nothing to see. */
	if (record.kind == RECORD_SAMPLE ? record.node : record.kind != RECORD_END) {
		if (!track->used || time_ns < track->first_ns)
			track->first_ns = time_ns;
		track->used = true;
	}
	record.key = (struct sort_key){.time_ns = time_ns, .group = index};
	builder->failed =
		sorter_add(&builder->sorter, &record.key, sizeof(record), builder->error) < 0;
}

void builder_add_value(struct timeline_builder *builder, uint32_t track, uint64_t time_ns,
                       double value)
{
	builder_add(builder, track, time_ns, (struct record){.kind = RECORD_VALUE, .value = value});
}

void builder_mark(struct timeline_builder *builder, uint32_t track, uint64_t time_ns,
                  enum record_kind kind, uint32_t label)
{
	builder_add(builder, track, time_ns, (struct record){.kind = kind, .label = label});
}

void builder_span(struct timeline_builder *builder, uint32_t track, uint32_t label,
                  uint64_t begin_ns, uint64_t end_ns)
{
	builder_mark(builder, track, begin_ns, RECORD_BEGIN, label);
	builder_mark(builder, track, MAX(begin_ns, end_ns), RECORD_END, label);
}

void builder_free(struct timeline_builder *builder)
{
	if (!builder)
		return;
	sorter_free(&builder->sorter);
	gc_cycles_free(&builder->gc_cycles);
	native_heap_free(&builder->native_heap);
	free(builder->tracks.items);
	labels_free(&builder->labels);
	calltree_free(&builder->tree);
	callstacks_free(&builder->stacks);
	intern_free(&builder->thread_keys);
	free(builder->thread_tracks.items);
	map_free(&builder->counter_tracks);
	table_free(&builder->snapshots);
	free(builder);
}

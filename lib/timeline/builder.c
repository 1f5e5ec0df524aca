#include "timeline/builder.h"

#include <stdlib.h>

#include "base/error.h"

static const struct track usual_tracks[] = {
	[TRACK_THREADLESS] = {LANE_PROCESS, .name = "Samples of unknown threads", "sample"},
	[TRACK_PAUSES] = {LANE_PROCESS, .name = "GC pauses", "gc"},
	[TRACK_COLLECTIONS] = {LANE_PROCESS, .name = "GC collections", "gc"},
	[TRACK_SNAPSHOTS] = {LANE_PROCESS, .name = "Heap snapshots", "gc"},
	[TRACK_JIT] = {LANE_PROCESS, .name = "JIT", "jit"},
	[TRACK_CLASSES] = {LANE_PROCESS, .name = "Class loads", "load"},
	[TRACK_RUNTIME] = {LANE_PROCESS, .name = "Runtime", "runtime"},
	[TRACK_HEAP_SIZE] = {LANE_LEVEL, .name = "Heap size (bytes)", "counter"},
	[TRACK_LIVE_BYTES] = {LANE_LEVEL, .name = "Live objects (bytes)", "counter"},
	[TRACK_NATIVE_BYTES] = {LANE_LEVEL, .name = "Native heap (bytes)", "counter"},
	[TRACK_ALLOCATION] = {LANE_ALLOCATION, .name = "Allocation rate (bytes/s)", "counter"},
};

struct draft *draft_create(struct timeline *timeline, struct names *names, struct mlpd_error *error)
{
	struct draft *draft = calloc(1, sizeof(*draft));
	bool ok = draft && calltree_init(&draft->tree);

	for (size_t i = 0; ok && i < COUNT_OF(usual_tracks); i++)
		ok = vec_push(&draft->tracks, usual_tracks[i]);
	if (!ok) {
		draft_free(draft);
		error_memory(error);
		return NULL;
	}
	if (names->sampling.alloc_mean)
		draft->tracks.items[TRACK_ALLOCATION].name = "Allocation rate, estimated (bytes/s)";
	if (names->sampling.native_mean)
		draft->tracks.items[TRACK_NATIVE_BYTES].name = "Native heap, estimated (bytes)";
	draft->timeline = timeline;
	draft->names = names;
	draft->error = error;
	draft->labels.short_names = timeline->options.short_names;
	draft->labels.spell = out_text;
	return draft;
}

bool draft_check(struct draft *draft, bool ok)
{
	if (!ok && !draft->failed) {
		draft->failed = true;
		error_memory(draft->error);
	}
	return !draft->failed;
}

uint32_t draft_label(struct draft *draft)
{
	uint32_t label = labels_add(&draft->labels, LABEL_REMARK, out_string(&draft->text));

	draft->text.length = 0;
	return draft->text.errnum ? NO_LABEL : label;
}

uint32_t draft_track(struct draft *draft, enum lane lane, const char *category)
{
	struct track track = {
		lane, .name = intern_text(&draft->names->text, out_string(&draft->text)), category};

	draft->text.length = 0;
	draft_check(draft, track.name && !draft->text.errnum && draft->tracks.count < UINT32_MAX &&
	                           vec_push(&draft->tracks, track));
	return (uint32_t)draft->tracks.count - 1;
}

void draft_add(struct draft *draft, struct record record)
{
	if (!draft_check(draft, record.label != NO_LABEL))
		return;

	struct track *track = &draft->tracks.items[record.track];
	/* An idle sample only ends slices, and an end alone is nothing to see. */
	if (record.kind == RECORD_SAMPLE ? record.node : record.kind != RECORD_END) {
		if (!track->used || record.time_ns < track->first_ns)
			track->first_ns = record.time_ns;
		track->used = true;
	}
	draft->failed = sorter_add(&draft->sorter, &record, draft->error) < 0;
}

void draft_span(struct draft *draft, uint32_t track, uint32_t label, uint64_t begin_ns,
                uint64_t end_ns)
{
	draft_add(draft, (struct record){begin_ns, .track = track, label, RECORD_BEGIN});
	draft_add(draft, (struct record){end_ns > begin_ns ? end_ns : begin_ns, .track = track,
	                                 label, RECORD_END});
}

void draft_free(struct draft *draft)
{
	if (!draft)
		return;
	sorter_free(&draft->sorter);
	ledger_free(&draft->ledger);
	free(draft->tracks.items);
	labels_free(&draft->labels);
	calltree_free(&draft->tree);
	out_free(&draft->text);
	stacks_free(&draft->stacks);
	intern_free(&draft->thread_keys);
	free(draft->thread_tracks.items);
	map_free(&draft->counter_tracks);
	table_free(&draft->snapshots);
	free(draft);
}

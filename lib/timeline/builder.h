/*
 * Builds the timeline of one process; private to lib/timeline. Events become records in file order
 * (threads.c, runtime.c, spans.c), which are sorted (base/external_sort.c) and then replayed to the
 * sink (replay.c, emit.c).
 */
#ifndef TIMELINE_BUILDER_H
#define TIMELINE_BUILDER_H

#include "base/external_sort.h"
#include "base/units.h"
#include "timeline/period.h"
#include "timeline/timeline.h"
#include "trace/gc_cycles.h"
#include "trace/labels.h"
#include "trace/native_heap.h"
#include "trace/site.h"
#include "trace/thrown_classes.h"

/* Allocations within this time make one record. */
#define ALLOC_STEP_NS NS_PER_MS

/* The kind of a track, which decides how its records are replayed. */
enum lane {
	/* Each thread has three consecutive tracks, of these lanes. */
	LANE_CALLS,
	LANE_SAMPLES,
	LANE_EVENTS,
	LANE_SPANS,   /* slices that nest */
	LANE_PROCESS, /* instants, and slices that never nest in a slice of the same name */
	/* The rest are counters. */
	LANE_LEVEL,      /* values */
	LANE_ALLOCATION, /* bytes, shown as a rate */
	LANE_CPU         /* nanoseconds so far, shown as a share */
};

/* The tracks that every process has. */
enum {
	TRACK_MARKS,
	TRACK_THREADLESS,
	TRACK_PAUSES,
	TRACK_COLLECTIONS,
	TRACK_SNAPSHOTS,
	TRACK_JIT,
	TRACK_CLASSES,
	TRACK_RUNTIME,
	TRACK_HEAP_SIZE,
	TRACK_LIVE_BYTES,
	TRACK_NATIVE_BYTES,
	TRACK_ALLOCATION
};

struct track {
	enum lane lane;
	uint32_t number; /* the sink's number for the track; 0 for a counter */
	const char *name, *category;
	uint64_t first_ns;  /* the time of the earliest record */
	uint64_t limit_ns;  /* when its thread ends */
	uint64_t sample_ns; /* of the latest sample in the file */
	bool used, named;
};

struct snapshot_span {
	uint64_t time_ns, objects, bytes;
	bool open;
};

enum record_kind {
	RECORD_BEGIN,
	RECORD_END,
	RECORD_INSTANT,
	RECORD_SAMPLE,
	RECORD_VALUE
};

/* One point on a track. The key's group is the track. */
struct record {
	struct sort_key key;
	enum record_kind kind;
	uint32_t label;
	union {
		uint32_t node; /* the stack of a sample or an instant, or 0 */
		double value;
	};
};

struct timeline_builder {
	struct timeline *timeline;
	struct process *process;
	/* A failure is sticky: later calls do nothing that matters. */
	struct mlpd_error *error;
	bool failed;
	struct sorter sorter;
	VEC(struct track) tracks;
	struct labels labels;
	struct calltree tree; /* of labels */
	uint64_t last_ns;     /* the time of the latest event */
	uint32_t pid;         /* 0 until the process has been emitted */
	/* threads.c */
	struct callstacks stacks;
	struct intern thread_keys;
	VEC(uint32_t) thread_tracks; /* each thread's first track, by the number of its key */
	struct log_histogram gaps;
	uint64_t allocated_ns; /* the time of the first allocation that is in no record yet */
	double allocated;      /* the bytes of those allocations */
	struct thrown_classes *thrown;
	/* runtime.c */
	const char *program;
	struct gc_cycles gc_cycles;
	struct map counter_tracks;             /* by index */
	TABLE(struct snapshot_span) snapshots; /* by thread, as buffers interleave */
	/* native.c */
	struct native_heap native_heap;
};

/* NULL when memory runs out. */
struct timeline_builder *builder_create(struct timeline *timeline, struct process *process,
                                        struct mlpd_error *error);

/* Fails the builder for lack of memory unless `ok`. Returns false if the builder has failed. */
bool builder_check(struct timeline_builder *builder, bool ok);

/* The label's text. For NO_LABEL, fails the builder and returns "". */
const char *builder_text(struct timeline_builder *builder, uint32_t label);

/* Adds a track and returns its index. The strings must last. Check builder->failed. */
uint32_t builder_track(struct timeline_builder *builder, enum lane lane, const char *name,
                       const char *category);

/* Each of these fails the builder if given NO_LABEL. */
void builder_add(struct timeline_builder *builder, uint32_t index, uint64_t time_ns,
                 struct record record);
void builder_add_value(struct timeline_builder *builder, uint32_t track, uint64_t time_ns,
                       double value);
void builder_mark(struct timeline_builder *builder, uint32_t track, uint64_t time_ns,
                  enum record_kind kind, uint32_t label);
void builder_span(struct timeline_builder *builder, uint32_t track, uint32_t label,
                  uint64_t begin_ns, uint64_t end_ns);

/* Labels a method. Labels are cached by a name's address, so this uses the process's copy. */
static inline uint32_t builder_method(struct timeline_builder *builder, uint64_t method,
                                      uint64_t time_ns)
{
	return labels_method(&builder->labels, builder->process,
	                     process_name(builder->process, ROLE_METHOD, method, time_ns), method);
}

/* Outside a filter's window, events are kept only for the names in them. */
static inline bool builder_shows(const struct timeline_builder *builder, uint64_t time_ns)
{
	return time_ns >= builder->process->from_ns && time_ns < builder->process->to_ns;
}

/* Call both with every event. Each ignores the events that the other handles. */
void builder_thread_event(struct timeline_builder *builder, const struct mlpd_event *event);
void builder_runtime_event(struct timeline_builder *builder, const struct mlpd_event *event);

/* Adds a KIND_MALLOC or KIND_FREE. After the last, builder_end_native adds the counter. */
void builder_native_event(struct timeline_builder *builder, const struct mlpd_event *event);
void builder_end_native(struct timeline_builder *builder);

/* Adds the program's own spans, which must have been read. A symbol may be one of its marks. */
void builder_add_spans(struct timeline_builder *builder);
void builder_symbol_event(struct timeline_builder *builder, const struct mlpd_event *event);

void builder_begin_threads(struct timeline_builder *builder);

/* Ends the slices and lock waits that the threads have left open. */
void builder_end_threads(struct timeline_builder *builder);

/* Sends the whole process to the sink, unless the process has nothing to show. */
void builder_replay(struct timeline_builder *builder);

/* Numbers the tracks: threads first, in order of appearance. Call after adding all records. */
void builder_number_tracks(struct timeline_builder *builder);

/* Fills in the item's process, track and category, and sends the item to the sink. */
void builder_emit(struct timeline_builder *builder, struct track *track, struct timeline_item item);

/* Accepts NULL. */
void builder_free(struct timeline_builder *builder);

#endif

/*
 * The private state and functions of lib/convert. A first pass makes a plan for each process, with
 * what the second pass must know ahead of its place in the file.
 */
#ifndef CONVERT_PLAN_H
#define CONVERT_PLAN_H

#include "base/log_histogram.h"
#include "convert/convert.h"
#include "trace/callstack.h"
#include "trace/moves.h"
#include "trace/threads.h"

struct heap_plan {
	bool has_roots;
	uint64_t snapshots;
	struct map progress;      /* of each thread through its snapshot */
	TABLE(struct moves) late; /* by snapshot: the moves that follow its objects */
};

struct rate_plan {
	struct map last_ns;
	uint64_t within_ticks_ns, between_ticks_ns;
	struct log_histogram gaps; /* between ticks */
};

struct plan {
	struct dialect from, to;
	bool same;              /* the versions are equal, so nothing changes */
	bool hides_sampling;    /* allocations are sampled, and the target's header cannot say so */
	struct map performance; /* the set of performance counters' indexes */
	uint64_t first_method;  /* the first to be compiled; see fit_buffer */
	VEC(struct mlpd_vtable) vtables; /* in the order of their loads */
	struct time_map vtables_by_id;   /* indexes into `vtables` */
	struct threads threads;
	struct time_map thread_starts;
	struct time_map thread_names; /* numbers in threads.names */
	struct heap_plan heap;
	struct rate_plan rate;
};

/* The state of one thread's current GC pause. */
struct collection {
	uint64_t thread;
	VEC(struct mlpd_event) roots; /* held back until the moves are known */
	struct arena arena;           /* for the items of `roots` */
	struct moves moves;
	uint64_t time_ns;    /* of the pause's latest event */
	uint64_t snapshot;   /* numbered from 1; 0 before a snapshot starts */
	bool open;           /* the snapshot has started and not ended */
	bool start_held;     /* until an object shows that there is a snapshot */
	bool filled;         /* the snapshot's objects have begun */
	bool moves_advanced; /* the late moves have been emitted already */
};

/* The next batch of output. */
struct batch {
	VEC(struct mlpd_event) events;
	struct arena arena;
	bool failed; /* memory ran out */
};

/* The second pass through one process. */
struct conversion {
	struct plan *plan;
	struct convert_report *report;
	struct batch *batch;
	uint64_t thread, time_ns; /* of the target's open buffer, and its running time */
	struct mlpd_header header;
	char args[48];        /* of the header, if the source has none */
	struct map announced; /* the loads emitted: classes, or indexes into plan->vtables */
	uint64_t vtable_loads, snapshots, major_collections;
	TABLE(struct collection) collections; /* by thread */
	struct callstacks stacks;
};

static inline bool plan_loses(const struct plan *plan, enum feature feature)
{
	return dialect_has(&plan->from, feature) && !dialect_has(&plan->to, feature);
}

static inline bool plan_gains(const struct plan *plan, enum feature feature)
{
	return !dialect_has(&plan->from, feature) && dialect_has(&plan->to, feature);
}

/* ---- The first pass. Each function returns false when memory runs out. ---- */

bool plan_counters(struct plan *plan, const struct mlpd_counter_info *info);
bool plan_sample_rate(struct rate_plan *rate, const struct mlpd_event *sample);
bool plan_vtable(struct plan *plan, const struct mlpd_event *load);
/* For phases, moves, sync points and snapshot events. */
bool plan_heap_event(struct heap_plan *heap, const struct mlpd_event *event);
/* For a thread's start, end or name. */
bool plan_thread_event(struct plan *plan, const struct mlpd_event *event);

/* ---- The second pass ---- */

/* Takes and returns whether an allocation has succeeded. If not, the batch fails. */
static inline bool convert_check(struct conversion *run, bool ok)
{
	run->batch->failed |= !ok;
	return ok;
}

/* Fits the event's fields to the target and adds it to the batch, or counts it as lost. */
void convert_emit(struct conversion *run, const struct mlpd_event *event);

void convert_header(struct conversion *run, const struct mlpd_event *event);

/* For a class load or a vtable load. */
void convert_vtables_load(struct conversion *run, const struct mlpd_event *event);
/* For an allocation or a heap object. */
void convert_vtables_use(struct conversion *run, const struct mlpd_event *event);

/* For roots, and the events of plan_heap_event. */
void convert_heap(struct conversion *run, const struct mlpd_event *event);
/* Emits the events that are still held back at the end of a process. */
void convert_heap_finish(struct conversion *run);
void convert_heap_free(struct conversion *run);

/* For calls, and the events of plan_thread_event. */
void convert_threads(struct conversion *run, const struct mlpd_event *event);

#endif

/*
 * The private state and functions of lib/convert. A first pass makes a plan for each process, with
 * what the second pass must know ahead of its place in the file. Every function that returns a bool
 * returns false when memory runs out.
 */
#ifndef CONVERT_PLAN_H
#define CONVERT_PLAN_H

#include "base/log_histogram.h"
#include "convert/convert.h"
#include "trace/callstack.h"
#include "trace/moves.h"
#include "trace/threads.h"

struct vtable_plan {
	struct time_map by_id; /* indexes into loads */
	VEC(struct mlpd_vtable) loads;
};

struct heap_plan {
	bool has_roots;
	uint64_t snapshots;
	struct map progress;      /* of each thread through its snapshot */
	TABLE(struct moves) late; /* by snapshot: the moves that follow its objects */
};

struct thread_plan {
	struct threads threads;
	struct time_map starts;
	struct time_map names; /* numbers in threads.names */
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
	uint64_t some_method;
	struct vtable_plan vtables;
	struct heap_plan heap;
	struct thread_plan threads;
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
};

/* The second pass through one process. */
struct conversion {
	struct plan *plan;
	struct convert_report *report;
	struct batch *batch;
	uint64_t thread, time_ns; /* of the target's open buffer, and its running time */
	struct mlpd_header header;
	struct map announced; /* vtables: classes, or indexes into the plan's loads */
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

/* Fits the event's fields to the target and adds it to the batch, or counts it as lost. */
bool convert_emit(struct conversion *run, const struct mlpd_event *event);
bool plan_counters(struct plan *plan, const struct mlpd_counter_info *info);

bool plan_sample_rate(struct rate_plan *rate, const struct mlpd_event *sample);
bool convert_header(struct conversion *run, const struct mlpd_event *event);

bool plan_vtable(struct vtable_plan *vtables, const struct mlpd_event *load);
/* For a class load or a vtable load. */
bool convert_vtables_load(struct conversion *run, const struct mlpd_event *event);
/* For an allocation or a heap object. */
bool convert_vtables_use(struct conversion *run, const struct mlpd_event *event);

/* For phases, moves, sync points and snapshot events. convert_heap also handles roots. */
bool plan_heap_event(struct heap_plan *heap, const struct mlpd_event *event);
bool convert_heap(struct conversion *run, const struct mlpd_event *event);
/* Emits the events that are still held back at the end of a process. */
bool convert_heap_finish(struct conversion *run);
void convert_heap_free(struct conversion *run);

/* For a thread's start, end or name. convert_threads also handles calls. */
bool plan_thread_event(struct thread_plan *threads, const struct mlpd_event *event);
bool convert_threads(struct conversion *run, const struct mlpd_event *event);

#endif

/*
 * Groups the collector's events into cycles, and pairs the phases that bound pauses and
 * collections. A cycle is all that one thread reports around one pause, so that a filter can keep
 * or drop it whole. Only a second pass knows a cycle's snapshot in time, since roots can come
 * first.
 */
#ifndef TRACE_GC_CYCLES_H
#define TRACE_GC_CYCLES_H

#include "base/table.h"
#include "trace/kind_set.h"

#define GC_CYCLE_KINDS \
	(KIND_BIT(MLPD_GC_PHASE) | KIND_BIT(MLPD_GC_MOVES) | \
	 KIND_RANGE(MLPD_HEAP_START, MLPD_ROOTS))

enum gc_interval {
	GC_NO_INTERVAL,
	GC_PAUSE,     /* from stopping the world to having restarted it, on one thread */
	GC_COLLECTION /* from the start of a generation's collection to its end, on any thread */
};

/* What one event means. */
struct gc_step {
	uint64_t cycle_ns; /* the time of the cycle's snapshot, or else of its first event */
	bool has_snapshot;
	enum gc_interval interval; /* that the event begins or ends */
	bool begins;
	bool completes; /* the event ends an interval that is known to have begun at `start_ns` */
	uint64_t start_ns;
};

struct gc_cycle {
	uint64_t number, time_ns;
	int opener, closer; /* the phases that begin and end the cycle; no closer once it is over */
};

struct gc_start {
	bool is_open;
	uint64_t time_ns;
};

/* For one process. All zero is empty. */
struct gc_cycles {
	TABLE(struct gc_cycle) latest;      /* by thread */
	TABLE(struct gc_start) pauses;      /* by thread */
	TABLE(struct gc_start) collections; /* by generation */
	uint64_t count;
	struct map snapshots; /* 1 + the time, by the number of the cycle */
};

/* Call with the events of GC_CYCLE_KINDS, or with the phases alone. False when memory runs out. */
bool gc_cycles_add(struct gc_cycles *cycles, const struct mlpd_event *event, struct gc_step *step);

/* Prepares for another pass. */
void gc_cycles_rewind(struct gc_cycles *cycles);

/* Leaves the cycles empty. */
void gc_cycles_free(struct gc_cycles *cycles);

#endif

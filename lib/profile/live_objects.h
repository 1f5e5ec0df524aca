/*
 * Finds the allocation of each object in a snapshot. An allocation can reach the file long after
 * its object's moves, so the objects are first traced back to every address that they ever had.
 */
#ifndef PROFILE_LIVE_OBJECTS_H
#define PROFILE_LIVE_OBJECTS_H

#include "trace/missing_data.h"
#include "trace/moves.h"
#include "trace/sampling.h"
#include "trace/snapshots.h"

struct live_object {
	uint64_t id; /* of its vtable if `live.has_vtables`, else of its class */
	uint64_t size;
	uint64_t allocated_ns; /* the time of the latest allocation that live_match matched */
	/* The node that the aggregator has charged with the object, and the weight; 0 at first. */
	uint32_t node;
	struct allocated weight;
};

/* The time that an object spent at an address. */
struct live_stay {
	uint64_t address, from_ns, to_ns;
	size_t object;
};

/* The moves of one event. */
struct live_batch {
	uint64_t time_ns, cycle;
	size_t first, count;
};

/* The live objects of one process. */
struct live {
	struct snapshots snapshots;
	const struct snapshot *snapshot; /* the chosen snapshot; NULL if the process has none */
	struct moves moves;
	VEC(struct live_batch) batches;
	VEC(struct live_batch) starts; /* of collections, as batches without moves */
	struct map moving_cycles;      /* the set of GC cycles that have moves */
	VEC(struct live_object) objects;
	VEC(struct live_stay) stays; /* in the end, by address and then by time */
	struct map by_address;       /* 1 + an index into stays */
	bool has_vtables;
	/*
	 * Allocations were sampled. The last allocation at an address then mostly belongs to an
	 * object long dead, so an object is assumed to have moved in its first collection.
	 */
	bool sampled;
	bool partial; /* sampled or selected: most objects will find no allocation */
};

/* All zero is empty. */
struct live_objects {
	VEC(struct live) processes;
};

/* Call with each batch of the first pass. */
int live_objects_add(struct live_objects *all, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error);

/*
 * Picks each process's snapshot as snapshots_pick does, then rewinds the source and reads the
 * snapshot's objects. Set `sampled` first where it applies.
 */
int live_objects_trace(struct live_objects *all, struct event_source *source, size_t number,
                       struct mlpd_error *error);

/*
 * For filtered allocations: reads all allocations from the unfiltered source, so that a selected
 * allocation is not mistaken for a later allocation at the same address.
 */
int live_objects_preview(struct live_objects *all, struct event_source *source,
                         struct mlpd_error *error);

/*
 * The object that this allocation may have made, or NULL. If a later call returns the same object,
 * this allocation made an earlier object at the same address.
 */
struct live_object *live_match(struct live *live, const struct mlpd_event *alloc);

/* Call after live_match. Adds to `missing` if lost moves left much of the snapshot untraced. */
void live_add_missing(const struct live *live, const struct process *process,
                      struct missing_data *missing);

void live_objects_free(struct live_objects *all);

#endif

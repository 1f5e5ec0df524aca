/*
 * Which allocation made each object of a snapshot. An allocation can reach the file long after its
 * object's moves, so the objects are first traced back to every address that they ever had.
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
	uint64_t born_ns; /* the time of the latest allocation that live_match has given it */
	/* For the caller's use, and 0 at first. */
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
	uint64_t time_ns, round;
	size_t first, count;
};

/* Of one process. */
struct live {
	struct snapshots snapshots;
	const struct snapshot *snapshot; /* the chosen one; NULL if the process has none */
	struct moves moves;
	VEC(struct live_batch) batches;
	VEC(struct live_batch) starts; /* of collections, as batches without moves */
	struct map moving_rounds;      /* those that have moves */
	VEC(struct live_object) objects;
	VEC(struct live_stay) stays; /* in the end, by address and then by time */
	struct map by_address;       /* 1 + an index into stays */
	bool has_vtables;
	/*
	 * Only a sample of allocations is there. The last one at an address is then mostly that of
	 * an object long dead, so an object is taken to have moved in the first collection that it
	 * met.
	 */
	bool sampled;
	bool partial; /* sampled or selected: most objects will find no allocation */
};

/* All zero is empty. */
struct live_objects {
	VEC(struct live) processes;
};

/* Takes each batch of a first reading. */
int live_objects_add(struct live_objects *live_objects, const struct mlpd_event *events,
                     size_t count, struct mlpd_error *error);

/*
 * Picks each process's snapshot as snapshots_pick does, then rewinds the feed and reads it for the
 * objects. Set `sampled` first where it applies.
 */
int live_objects_trace(struct live_objects *live_objects, struct event_source *source,
                       size_t number, struct mlpd_error *error);

/*
 * For a feed with only chosen allocations: reads them all from its source, so that no chosen one
 * can pass for a later one at the same address.
 */
int live_objects_preview(struct live_objects *live_objects, struct event_source *source,
                         struct mlpd_error *error);

/*
 * The object that this allocation may have made, or NULL. If a later call returns the same object,
 * this allocation was of another that had the address before it.
 */
struct live_object *live_match(struct live *live, const struct mlpd_event *alloc);

/*
 * Call once live_match has had all allocations. Notes a doubt if moves are missing and much of the
 * snapshot has found no allocation.
 */
void live_add_missing(const struct live *live, const struct process *process,
                      struct missing_data *missing);

void live_objects_free(struct live_objects *live_objects);

#endif

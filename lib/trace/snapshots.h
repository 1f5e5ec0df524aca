/*
 * Finds the heap snapshots of one process, and the roots and moves that belong to each. Every
 * collecting thread is followed separately, since the end of one thread's pause can reach the file
 * after the whole of another thread's.
 */
#ifndef TRACE_SNAPSHOTS_H
#define TRACE_SNAPSHOTS_H

#include "base/compiler.h"
#include "base/table.h"
#include "trace/kind_set.h"
#include "wire/dialect.h"

/* The kinds of event that snapshots_add needs. */
#define SNAPSHOTS_KINDS \
	(KINDS_SNAPSHOT | KIND_BIT(MLPD_ROOTS) | KIND_BIT(MLPD_GC_MOVES) | \
	 KIND_BIT(MLPD_GC_PHASE) | KIND_BIT(MLPD_SYNC) | KIND_BIT(MLPD_BUFFER) | \
	 KIND_BIT(MLPD_HEADER))

/* A start and an end with no objects between them are not a snapshot. */
struct snapshot {
	uint64_t cycle;   /* the GC cycle that the snapshot was taken in */
	uint64_t time_ns; /* of its start */
	uint64_t walk_ns; /* of its first object, when the world was surely stopped */
	uint64_t objects, bytes, references;
	uint64_t roots; /* an object can be a root many times */
	size_t order;   /* of arrival, from 0 */
	bool whole;     /* the trace has both its start and its end */
};

/* The state of a collecting thread. A GC cycle is all that it reports around one pause. */
struct gc_thread {
	uint64_t thread;
	uint64_t cycle;  /* from 1, and the same in every pass over a source */
	size_t number;   /* from 0, in order of appearance */
	size_t snapshot; /* 1 + the order of the cycle's snapshot, or 0 */
	uint64_t start_ns, roots;
	bool started, ended;
};

/* All zero is empty. */
struct snapshots {
	VEC(struct snapshot) all;
	struct dialect dialect;
	TABLE(struct gc_thread) gc_threads; /* by thread */
	struct gc_thread *recent;
	uint64_t cycles;
};

static inline void snapshot_count(struct snapshot *snapshot, const struct mlpd_heap_object *object)
{
	snapshot->objects += object->size != 0;
	snapshot->bytes += object->size;
	snapshot->references += object->count;
}

/* An incomplete snapshot does not count, since its roots may be in the missing part. */
static inline bool snapshot_lacks_roots(const struct snapshot *snapshot)
{
	return snapshot->whole && !snapshot->roots;
}

struct gc_thread *snapshots_step(struct snapshots *snapshots, const struct mlpd_event *event);

/*
 * Call with each event of SNAPSHOTS_KINDS, the header first. Returns the state of the event's
 * thread, which is valid until the next call, or NULL when memory runs out.
 */
static inline struct gc_thread *snapshots_add(struct snapshots *snapshots,
                                              const struct mlpd_event *event)
{
	struct gc_thread *gc = snapshots->recent;

	if (event->kind != MLPD_HEAP_OBJECT)
		return snapshots_step(snapshots, event);
	if (unlikely(!gc || gc->thread != event->thread || !gc->snapshot || gc->ended))
		gc = snapshots_step(snapshots, event);
	if (gc)
		snapshot_count(&snapshots->all.items[gc->snapshot - 1], &event->heap_object);
	return gc;
}

/* After the last event: sorts `all` by time. Users count snapshots from 0, as mprof-report does. */
void snapshots_finish(struct snapshots *snapshots);

#define SNAPSHOTS_LAST SIZE_MAX

/*
 * Returns the snapshot of that number. SNAPSHOTS_LAST is the last whole snapshot, or the last if
 * none is whole. Returns NULL for a bad number, with an error that gives the valid range.
 */
const struct snapshot *snapshots_pick(const struct snapshots *snapshots, size_t number,
                                      struct mlpd_error *error);

/* Whether SNAPSHOTS_LAST prefers `a` to `b`. */
bool snapshots_is_better_last(const struct snapshot *a, const struct snapshot *b);

void snapshots_free(struct snapshots *snapshots);

/* Phases are optional in a recording, so several events can show that a pause begins or ends. */
bool snapshots_divides_pauses(const struct mlpd_event *event);

#endif

/*
 * Finds the heap snapshots of one process, and tells which roots and moves go with each. Every
 * collecting thread is followed apart, since the end of one's pause can reach the file after all
 * of another's.
 */
#ifndef TRACE_SNAPSHOTS_H
#define TRACE_SNAPSHOTS_H

#include "base/compiler.h"
#include "base/table.h"
#include "trace/kind_set.h"
#include "wire/dialect.h"

/* The kinds of event that shots_note takes. */
#define SHOTS_KINDS \
	(TYPES_SNAPSHOT | KIND_BIT(MLPD_ROOTS) | KIND_BIT(MLPD_GC_MOVES) | \
	 KIND_BIT(MLPD_GC_PHASE) | KIND_BIT(MLPD_SYNC) | KIND_BIT(MLPD_BUFFER) | \
	 KIND_BIT(MLPD_HEADER))

/* A start and an end with no objects between them are not a snapshot. */
struct shot {
	uint64_t round;   /* that it was taken in */
	uint64_t time_ns; /* of its start */
	uint64_t walk_ns; /* of its first object, when the world was surely stopped */
	uint64_t objects, bytes, references;
	uint64_t roots; /* an object can be a root many times */
	size_t order;   /* of arrival, from 0 */
	bool whole;     /* the trace has both its start and its end */
};

/* What one thread is at. A round is a pause, or as much of one as the trace lets us tell. */
struct collector {
	uint64_t thread;
	uint64_t round; /* from 1, and the same in every reading of a feed */
	size_t number;  /* from 0, among the collectors */
	size_t shot;    /* 1 + the order of the round's snapshot, or 0 */
	uint64_t start_ns, roots;
	bool started, ended;
};

/* All zero is empty. */
struct shots {
	VEC(struct shot) all;
	struct dialect dialect;
	TABLE(struct collector) collectors; /* by thread */
	struct collector *recent;
	uint64_t rounds;
};

static inline void shot_count(struct shot *shot, const struct mlpd_heap_object *object)
{
	shot->objects += object->size != 0;
	shot->bytes += object->size;
	shot->references += object->count;
}

/* The roots of one that is not whole may merely be in the part that is missing. */
static inline bool shot_lacks_roots(const struct shot *shot)
{
	return shot->whole && !shot->roots;
}

struct collector *shots_step(struct shots *shots, const struct mlpd_event *event);

/*
 * Takes each event of SHOTS_KINDS, the header first. Returns its thread's collector, which is valid
 * until the next call, or NULL when memory runs out.
 */
static inline struct collector *shots_note(struct shots *shots, const struct mlpd_event *event)
{
	struct collector *c = shots->recent;

	if (event->kind != MLPD_HEAP_OBJECT)
		return shots_step(shots, event);
	if (unlikely(!c || c->thread != event->thread || !c->shot || c->ended))
		c = shots_step(shots, event);
	if (c)
		shot_count(&shots->all.items[c->shot - 1], &event->heap_object);
	return c;
}

/* After the last event: sorts `all` by time. Users count snapshots from 0, as mprof-report does. */
void shots_settle(struct shots *shots);

#define SHOTS_LAST SIZE_MAX

/*
 * The snapshot of that number. SHOTS_LAST is the last whole one, or the last if none is whole.
 * NULL if there is none, and then the error tells which there are.
 */
const struct shot *shots_pick(const struct shots *shots, size_t number, struct mlpd_error *error);

/* Whether SHOTS_LAST prefers the first to the second. */
bool shots_is_better_last(const struct shot *a, const struct shot *b);

void shots_free(struct shots *shots);

/* Phases are optional in a recording, so several events can show that a pause begins or ends. */
bool shots_divides_pauses(const struct mlpd_event *event);

#endif

/*
 * Converts roots and snapshots. Versions differ in whether a root has its address from before or
 * after the collection, and in whether it comes before the snapshot or inside it. So the roots of a
 * pause are held back until its first heap object or its end, and then emitted in the target's way.
 * Each collecting thread is followed separately: the end of one thread's pause can reach the file
 * after the whole of another thread's.
 */
#include <stdlib.h>

#include "convert/plan.h"
#include "trace/snapshots.h"

/* ---- The first pass ---- */

/* A thread's progress is the number of the snapshot in its pause, or 0, above these two bits. */
enum {
	KNOWN = 1, /* always set, as a map cannot hold 0 */
	FILLED = 2 /* objects have come, so any move from now on is late */
};

bool plan_heap_event(struct heap_plan *heap, const struct mlpd_event *event)
{
	uint64_t state = map_get(&heap->progress, event->thread), snapshot = state >> 2;

	if (event->kind == MLPD_HEAP_START)
		return map_set(&heap->progress, event->thread, ++heap->snapshots << 2 | KNOWN);
	if (!snapshot)
		return true;
	if (event->kind == MLPD_HEAP_OBJECT)
		return state & FILLED || map_set(&heap->progress, event->thread, state | FILLED);
	if (snapshots_divides_pauses(event))
		return map_set(&heap->progress, event->thread, KNOWN);
	if (event->kind != MLPD_GC_MOVES || !(state & FILLED))
		return true;

	struct moves *late = table_get(&heap->late, snapshot, (struct moves){0});
	return late && moves_add(late, event->moves.items, event->moves.count);
}

/* ---- The second pass ---- */

static bool changes_addresses(const struct plan *plan)
{
	return plan->heap.has_roots && dialect_has(&plan->to, HAS_ROOTS) &&
	       (plan_gains(plan, HAS_MOVED_ROOTS) || plan_loses(plan, HAS_MOVED_ROOTS));
}

static bool holds_roots(const struct plan *plan)
{
	return changes_addresses(plan) || plan_gains(plan, HAS_ROOTS_IN_SNAPSHOT);
}

static bool holds_start(const struct plan *plan)
{
	return plan_loses(plan, HAS_ROOTS_IN_SNAPSHOT) || plan_loses(plan, HAS_EMPTY_SNAPSHOTS);
}

/* The held roots are changed in place, and convert_emit copies them. */
static void release_roots(struct conversion *run, struct collection *c)
{
	bool forward = dialect_has(&run->plan->to, HAS_MOVED_ROOTS);
	struct map ends = {0};

	if (c->roots.count)
		convert_check(run, moves_link(&ends, &c->moves, forward));
	vec_each(event, &c->roots) {
		struct mlpd_root *roots = (struct mlpd_root *)event->roots.items;

		for (size_t i = 0; i < event->roots.count; i++)
			roots[i].object = moves_follow(&ends, roots[i].object);
		event->time_ns = c->time_ns;
		convert_emit(run, event);
	}
	map_free(&ends);
	c->roots.count = 0;
	arena_free(&c->arena);
}

static void release_start(struct conversion *run, struct collection *c)
{
	struct mlpd_event start = {
		.kind = MLPD_HEAP_START, .time_ns = c->time_ns, .thread = c->thread};

	if (c->start_held)
		convert_emit(run, &start);
	c->start_held = false;
}

/* Where roots have their new addresses, readers also expect every move before the objects. */
static void advance_moves(struct conversion *run, struct collection *c)
{
	const struct moves *late = table_find(&run->plan->heap.late, c->snapshot);

	if (!late)
		return;

	struct mlpd_event event = {.kind = MLPD_GC_MOVES,
	                           .time_ns = c->time_ns,
	                           .thread = c->thread,
	                           .moves = {late->all.items, late->all.count}};
	c->moves_advanced = true;
	convert_check(run, moves_add(&c->moves, late->all.items, late->all.count));
	convert_emit(run, &event);
}

static void on_object(struct conversion *run, struct collection *c, const struct mlpd_event *event)
{
	if (!c->filled) {
		if (dialect_has(&run->plan->to, HAS_ROOTS_IN_SNAPSHOT)) {
			release_start(run, c);
			advance_moves(run, c);
		}
		release_roots(run, c);
		release_start(run, c);
		c->filled = true;
	}
	convert_vtables_use(run, event);
}

static void free_collection(struct collection *c)
{
	free(c->roots.items);
	free(c->moves.all.items);
	arena_free(&c->arena);
}

static void end_pause(struct conversion *run, struct collection *c)
{
	release_roots(run, c);
	free_collection(c);
	*c = (struct collection){
		.thread = c->thread, .time_ns = c->time_ns, .start_held = c->start_held};
}

static void on_roots(struct conversion *run, struct collection *c, const struct mlpd_event *event)
{
	struct mlpd_event held = *event;

	if (plan_loses(run->plan, HAS_ROOT_RANGES))
		held.roots.collections = run->major_collections;
	if (!holds_roots(run->plan)) {
		convert_emit(run, &held);
		return;
	}

	struct mlpd_root *copy = arena_alloc(&c->arena, held.roots.count, sizeof(*copy));
	for (size_t i = 0; copy && i < held.roots.count; i++)
		copy[i] = held.roots.items[i];
	held.roots.items = copy;
	convert_check(run, copy && vec_push(&c->roots, held));
}

static void on_heap_start(struct conversion *run, struct collection *c,
                          const struct mlpd_event *event)
{
	/* The moves so far were those of a snapshot that has lost its end. */
	if (c->open)
		c->moves.all.count = 0;
	c->open = true;
	c->snapshot = ++run->snapshots;
	c->filled = c->moves_advanced = false;
	c->start_held = holds_start(run->plan);
	if (!c->start_held)
		convert_emit(run, event);
}

static void on_heap_end(struct conversion *run, struct collection *c,
                        const struct mlpd_event *event)
{
	c->open = false;
	if (c->start_held) {
		c->start_held = false;
		run->report->lost[LOSS_EMPTY_SNAPSHOT]++;
		return;
	}
	release_roots(run, c);
	c->moves.all.count = 0;
	convert_emit(run, event);
}

void convert_heap(struct conversion *run, const struct mlpd_event *event)
{
	struct collection *c = table_get(&run->collections, event->thread,
	                                 (struct collection){.thread = event->thread});

	if (!convert_check(run, c))
		return;
	if (event->kind != MLPD_HEAP_OBJECT)
		c->time_ns = event->time_ns;
	switch (event->kind) {
	case MLPD_HEAP_START:
		on_heap_start(run, c, event);
		break;
	case MLPD_HEAP_OBJECT:
		on_object(run, c, event);
		break;
	case MLPD_HEAP_END:
		on_heap_end(run, c, event);
		break;
	case MLPD_ROOTS:
		on_roots(run, c, event);
		break;
	case MLPD_GC_MOVES:
		if (c->moves_advanced)
			break;
		if (changes_addresses(run->plan))
			convert_check(run,
			              moves_add(&c->moves, event->moves.items, event->moves.count));
		convert_emit(run, event);
		break;
	default:
		if (event->kind == MLPD_GC_PHASE && event->gc.phase == MLPD_GC_START &&
		    event->gc.generation)
			run->major_collections++;
		if (snapshots_divides_pauses(event))
			end_pause(run, c);
		convert_emit(run, event);
	}
}

void convert_heap_finish(struct conversion *run)
{
	vec_each(c, &run->collections) {
		run->report->lost[LOSS_EMPTY_SNAPSHOT] += c->start_held;
		end_pause(run, c);
	}
}

void convert_heap_free(struct conversion *run)
{
	vec_each(c, &run->collections)
		free_collection(c);
	table_free(&run->collections);
}

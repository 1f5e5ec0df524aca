/* Traces a snapshot's objects back through their moves, and matches allocations. */
#include "profile/live_objects.h"

#include <stdlib.h>

#include "base/error.h"
#include "trace/pass.h"

#define VACANT UINT64_MAX /* in by_address, which must keep its keys for sort_stays */

/* Warn only if over a tenth of a snapshot is untraced, and over 3 deviations of an estimate. */
#define USUAL_UNTRACED_PART 10
#define CHANCE_DEVIATIONS 3

static bool add_moves(struct live *live, uint64_t cycle, const struct mlpd_event *e)
{
	struct live_batch batch = {e->time_ns, cycle, live->moves.all.count, e->moves.count};

	return vec_push(&live->batches, batch) && map_set(&live->moving_cycles, cycle, 1) &&
	       moves_add(&live->moves, e->moves.items, e->moves.count);
}

static bool on_gc_event(struct live *live, uint64_t cycle, const struct mlpd_event *e)
{
	if (e->kind == MLPD_GC_PHASE && e->gc.phase == MLPD_GC_START)
		return vec_push(&live->starts,
		                ((struct live_batch){.time_ns = e->time_ns, .cycle = cycle}));
	return e->kind != MLPD_GC_MOVES || add_moves(live, cycle, e);
}

int live_objects_add(struct live_objects *all, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error)
{
	if (events->kind == MLPD_HEADER && !vec_push(&all->processes, (struct live){0}))
		return error_memory(error);

	struct live *live = &all->processes.items[all->processes.count - 1];
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (!(KIND_BIT(e->kind) & SNAPSHOTS_KINDS))
			continue;

		const struct gc_thread *thread = snapshots_add(&live->snapshots, e);
		if (!thread || !on_gc_event(live, thread->cycle, e))
			return error_memory(error);
	}
	return 0;
}

/* Going back in time, an object arrives at an address. The later occupant did not exist yet. */
static bool begin_stay(struct live *live, struct live_stay stay)
{
	uint64_t number = map_get(&live->by_address, stay.address);

	if (number && number != VACANT)
		live->stays.items[number - 1].from_ns = stay.to_ns;
	return vec_push(&live->stays, stay) &&
	       map_set(&live->by_address, stay.address, live->stays.count);
}

static bool add_object(struct live *live, const struct mlpd_heap_object *object)
{
	struct live_stay stay = {.address = object->object,
	                         .to_ns = live->snapshot->walk_ns,
	                         .object = live->objects.count};
	struct live_object added = {.id = class_id_of(object->klass, object->vtable).id,
	                            .size = object->size};

	live->has_vtables = object->vtable;
	return vec_push(&live->objects, added) && begin_stay(live, stay);
}

/* The state of a further pass over the source. */
struct live_reader {
	struct live_objects *all;
	struct live *live; /* of the process that is being read */
	struct snapshots snapshots;
};

static int begin_process(void *context, size_t number, struct mlpd_error *error)
{
	struct live_reader *reader = context;

	(void)error;
	reader->live = &reader->all->processes.items[number];
	snapshots_free(&reader->snapshots);
	return 0;
}

static int read_again(struct live_objects *all, struct event_source *source, pass_batch *batch,
                      struct mlpd_error *error)
{
	struct live_reader reader = {.all = all};
	struct pass pass = {.begin = begin_process, .batch = batch, .context = &reader};
	int result = pass_again(source, all->processes.count, pass, error);

	snapshots_free(&reader.snapshots);
	return result;
}

static int add_objects(void *context, const struct mlpd_event *events, size_t count,
                       struct mlpd_error *error)
{
	struct live_reader *reader = context;
	struct live *live = reader->live;

	for (const struct mlpd_event *e = events; live->snapshot && e < events + count; e++) {
		if (!(KIND_BIT(e->kind) & SNAPSHOTS_KINDS))
			continue;

		const struct gc_thread *thread = snapshots_add(&reader->snapshots, e);
		if (!thread ||
		    (e->kind == MLPD_HEAP_OBJECT && thread->cycle == live->snapshot->cycle &&
		     e->heap_object.size && !add_object(live, &e->heap_object)))
			return error_memory(error);
	}
	return 0;
}

/* `since_ns` is the earliest time at which the moved objects can have been allocated. */
static bool undo_batch(struct live *live, const struct live_batch *batch, uint64_t since_ns)
{
	for (size_t i = batch->count; i--;) {
		const struct mlpd_move *move = &live->moves.all.items[batch->first + i];
		uint64_t number = map_get(&live->by_address, move->to);

		if (!number || number == VACANT)
			continue;

		struct live_stay *later = &live->stays.items[number - 1];
		struct live_stay earlier = {move->from, since_ns, batch->time_ns, later->object};
		later->from_ns = batch->time_ns;
		if (!map_set(&live->by_address, move->to, VACANT) || !begin_stay(live, earlier))
			return false;
	}
	return true;
}

static int by_time(const void *left, const void *right)
{
	const struct live_batch *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->first, b->first);
}

/* Up to version 14, the last moves of a snapshot's collection come after its objects. */
static bool undo_moves(struct live *live)
{
	const struct live_batch *batches = live->batches.items;
	size_t count = live->batches.count, first = count; /* the first batch of the cycle */

	vec_sort(&live->batches, by_time);
	for (size_t i = count; i--;) {
		if (batches[i].time_ns > live->snapshot->walk_ns &&
		    batches[i].cycle != live->snapshot->cycle)
			continue;
		if (first > i)
			for (first = i; first && batches[first - 1].cycle == batches[i].cycle;)
				first--;
		if (!undo_batch(live, &batches[i],
		                live->sampled && first ? batches[first - 1].time_ns : 0))
			return false;
	}
	return true;
}

static int by_address_and_time(const void *left, const void *right)
{
	const struct live_stay *a = left, *b = right;

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return a->to_ns != b->to_ns ? COMPARE(a->to_ns, b->to_ns) : COMPARE(a->object, b->object);
}

/* Each address is in the map already, so nothing here can fail. */
static void sort_stays(struct live *live)
{
	vec_sort(&live->stays, by_address_and_time);
	for (size_t i = live->stays.count; i--;)
		map_set(&live->by_address, live->stays.items[i].address, i + 1);
}

int live_objects_trace(struct live_objects *all, struct event_source *source, size_t number,
                       struct mlpd_error *error)
{
	vec_each(live, &all->processes) {
		snapshots_finish(&live->snapshots);
		if (live->snapshots.all.count &&
		    !(live->snapshot = snapshots_pick(&live->snapshots, number, error)))
			return -1;
	}
	if (read_again(all, source, add_objects, error) < 0)
		return -1;
	vec_each(live, &all->processes) {
		if (live->snapshot && !undo_moves(live))
			return error_memory(error);
		sort_stays(live);
	}
	return 0;
}

/* The first stay at `address` that lasts until `time_ns` or longer. */
static const struct live_stay *find_stay(const struct live *live, uint64_t address,
                                         uint64_t time_ns)
{
	const struct live_stay *stays = live->stays.items,
			       key = {.address = address, .to_ns = time_ns};
	size_t low = map_get(&live->by_address, address), count = live->stays.count, step = 1;

	if (!low)
		return NULL;
	low--;
	while (step < count - low && by_address_and_time(&stays[low + step], &key) < 0)
		step *= 2;
	for (; step; step /= 2)
		if (step <= count - low && by_address_and_time(&stays[low + step - 1], &key) < 0)
			low += step;
	return low < count && stays[low].address == address ? &stays[low] : NULL;
}

struct live_object *live_match(struct live *live, const struct mlpd_event *alloc)
{
	const struct live_stay *stay = find_stay(live, alloc->alloc.object, alloc->time_ns);

	if (!stay || alloc->time_ns < stay->from_ns)
		return NULL;

	struct live_object *object = &live->objects.items[stay->object];
	if (object->id != (live->has_vtables ? alloc->alloc.vtable : alloc->alloc.klass) ||
	    alloc->time_ns < object->allocated_ns)
		return NULL;
	object->allocated_ns = alloc->time_ns;
	return object;
}

static int match_allocations(void *context, const struct mlpd_event *events, size_t count,
                             struct mlpd_error *error)
{
	struct live_reader *reader = context;

	(void)error;
	for (const struct mlpd_event *e = events; e < events + count; e++)
		if (e->kind == MLPD_ALLOC)
			live_match(reader->live, e);
	return 0;
}

int live_objects_preview(struct live_objects *all, struct event_source *source,
                         struct mlpd_error *error)
{
	return read_again(all, source, match_allocations, error);
}

/* Only SGen takes snapshots, and nearly every SGen collection moves something. */
static bool lacks_moves(const struct live *live, const struct process *process)
{
	vec_each(start, &live->starts)
		if (start->time_ns <= live->snapshot->walk_ns &&
		    !map_get(&live->moving_cycles, start->cycle))
			return true;
	return !live->batches.count || process->dropped_kinds & KIND_BIT(MLPD_GC_MOVES);
}

void live_add_missing(const struct live *live, const struct process *process,
                      struct missing_data *missing)
{
	uint64_t mean = process->sampling.alloc_mean, traced = 0;

	if (!live->snapshot || !lacks_moves(live, process))
		return;
	vec_each(object, &live->objects) {
		struct mlpd_event alloc = {.kind = MLPD_ALLOC,
		                           .time_ns = object->allocated_ns,
		                           .alloc.size = object->size};

		traced += object->allocated_ns ? sampling_allocated(mean, &alloc).bytes : 0;
	}

	uint64_t bytes = live->snapshot->bytes, untraced = bytes > traced ? bytes - traced : 0;
	/* The variance of an estimate from sampled allocations is at most mean * bytes. */
	double deviations = (double)untraced / CHANCE_DEVIATIONS;
	bool by_chance =
		live->batches.count && deviations * deviations < (double)mean * (double)bytes;
	if (untraced > bytes / USUAL_UNTRACED_PART && !by_chance) {
		missing->snapshot_bytes += bytes;
		missing->untraced_bytes += untraced;
	}
}

void live_objects_free(struct live_objects *all)
{
	vec_each(live, &all->processes) {
		snapshots_free(&live->snapshots);
		free(live->moves.all.items);
		free(live->batches.items);
		free(live->starts.items);
		map_free(&live->moving_cycles);
		free(live->objects.items);
		free(live->stays.items);
		map_free(&live->by_address);
	}
	free(all->processes.items);
	*all = (struct live_objects){0};
}

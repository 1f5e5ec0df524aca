/* Groups each GC thread's events into cycles, and picks a snapshot by its number. */
#include "trace/snapshots.h"

#include <stdlib.h>

#include "base/error.h"

bool snapshots_divides_pauses(const struct mlpd_event *event)
{
	if (event->kind == MLPD_SYNC)
		return event->sync.kind == MLPD_SYNC_WORLD_STOPPED;
	return event->kind == MLPD_GC_PHASE &&
	       (event->gc.phase == MLPD_GC_STOPPING || event->gc.phase == MLPD_GC_RESTARTED);
}

static struct gc_thread *gc_thread_of(struct snapshots *snapshots, uint64_t thread)
{
	return table_get(&snapshots->gc_threads, thread,
	                 (struct gc_thread){.thread = thread,
	                                    .cycle = ++snapshots->cycles,
	                                    .number = snapshots->gc_threads.count});
}

static bool begins_cycle(const struct snapshots *snapshots, const struct gc_thread *gc,
                         const struct mlpd_event *event)
{
	switch (event->kind) {
	case MLPD_HEAP_START:
		return gc->started || gc->snapshot ||
		       dialect_has(&snapshots->dialect, HAS_ROOTS_IN_SNAPSHOT);
	case MLPD_HEAP_OBJECT:
	case MLPD_ROOTS:
		return gc->ended;
	default:
		return (gc->ended || !gc->started) && snapshots_divides_pauses(event);
	}
}

static bool begin_snapshot(struct snapshots *snapshots, struct gc_thread *gc, uint64_t time_ns)
{
	struct snapshot snapshot = {.cycle = gc->cycle,
	                            .time_ns = gc->started ? gc->start_ns : time_ns,
	                            .walk_ns = time_ns,
	                            .roots = gc->roots,
	                            .order = snapshots->all.count};

	if (!vec_push(&snapshots->all, snapshot))
		return false;
	gc->snapshot = snapshots->all.count;
	return true;
}

struct gc_thread *snapshots_step(struct snapshots *snapshots, const struct mlpd_event *event)
{
	struct gc_thread *gc = snapshots->recent = gc_thread_of(snapshots, event->thread);

	if (!gc)
		return NULL;
	if (begins_cycle(snapshots, gc, event))
		*gc = (struct gc_thread){
			.thread = gc->thread, .cycle = ++snapshots->cycles, .number = gc->number};
	switch (event->kind) {
	case MLPD_HEADER:
		/* This cannot fail, as the reader has checked the header. */
		dialect_init(&snapshots->dialect, event->header, NULL);
		break;
	case MLPD_BUFFER:
		dialect_set_variant(&snapshots->dialect, event->buffer.variant);
		break;
	case MLPD_HEAP_START:
		gc->started = true;
		gc->start_ns = event->time_ns;
		break;
	case MLPD_HEAP_OBJECT:
		return gc->snapshot || begin_snapshot(snapshots, gc, event->time_ns) ? gc : NULL;
	case MLPD_ROOTS:
		gc->roots += event->roots.count;
		if (gc->snapshot)
			snapshots->all.items[gc->snapshot - 1].roots = gc->roots;
		break;
	case MLPD_HEAP_END:
		gc->ended = true;
		if (gc->snapshot)
			snapshots->all.items[gc->snapshot - 1].whole = gc->started;
		break;
	default:
		break;
	}
	return gc;
}

static int by_time(const void *left, const void *right)
{
	const struct snapshot *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->order, b->order);
}

void snapshots_finish(struct snapshots *snapshots)
{
	vec_sort(&snapshots->all, by_time);
}

bool snapshots_is_better_last(const struct snapshot *a, const struct snapshot *b)
{
	return a->whole != b->whole ? a->whole : by_time(a, b) > 0;
}

const struct snapshot *snapshots_pick(const struct snapshots *snapshots, size_t number,
                                      struct mlpd_error *error)
{
	size_t count = snapshots->all.count;

	if (number < count)
		return &snapshots->all.items[number];
	if (number == SNAPSHOTS_LAST && count) {
		const struct snapshot *last = snapshots->all.items;

		vec_each(snapshot, &snapshots->all)
			if (snapshots_is_better_last(snapshot, last))
				last = snapshot;
		return last;
	}
	if (count > 1)
		error_set(error, MLPD_ERROR_INVALID, 0,
		          "there is no snapshot %zu, only 0 to %zu; mlpd-heap --list shows them",
		          number, count - 1);
	else if (count)
		error_set(error, MLPD_ERROR_INVALID, 0, "there is no snapshot %zu, only snapshot 0",
		          number);
	else
		error_set(error, MLPD_ERROR_INVALID, 0, "there are no heap snapshots");
	return NULL;
}

void snapshots_free(struct snapshots *snapshots)
{
	free(snapshots->all.items);
	table_free(&snapshots->gc_threads);
	*snapshots = (struct snapshots){0};
}

/* Groups each GC thread's events into rounds, and picks a snapshot by its number. */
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
	                                    .round = ++snapshots->rounds,
	                                    .number = snapshots->gc_threads.count});
}

static bool begins_round(const struct snapshots *snapshots, const struct gc_thread *c,
                         const struct mlpd_event *event)
{
	switch (event->kind) {
	case MLPD_HEAP_START:
		return c->started || c->snapshot ||
		       dialect_has(&snapshots->dialect, HAS_ROOTS_IN_SNAPSHOT);
	case MLPD_HEAP_OBJECT:
	case MLPD_ROOTS:
		return c->ended;
	default:
		return (c->ended || !c->started) && snapshots_divides_pauses(event);
	}
}

static bool begin_snapshot(struct snapshots *snapshots, struct gc_thread *c, uint64_t time_ns)
{
	struct snapshot snapshot = {.round = c->round,
	                            .time_ns = c->started ? c->start_ns : time_ns,
	                            .walk_ns = time_ns,
	                            .roots = c->roots,
	                            .order = snapshots->all.count};

	if (!vec_push(&snapshots->all, snapshot))
		return false;
	c->snapshot = snapshots->all.count;
	return true;
}

struct gc_thread *snapshots_step(struct snapshots *snapshots, const struct mlpd_event *event)
{
	struct gc_thread *c = snapshots->recent = gc_thread_of(snapshots, event->thread);

	if (!c)
		return NULL;
	if (begins_round(snapshots, c, event))
		*c = (struct gc_thread){
			.thread = c->thread, .round = ++snapshots->rounds, .number = c->number};
	switch (event->kind) {
	case MLPD_HEADER:
		/* This cannot fail, as the reader has checked the header. */
		dialect_init(&snapshots->dialect, event->header, NULL);
		break;
	case MLPD_BUFFER:
		dialect_set_variant(&snapshots->dialect, event->buffer.variant);
		break;
	case MLPD_HEAP_START:
		c->started = true;
		c->start_ns = event->time_ns;
		break;
	case MLPD_HEAP_OBJECT:
		return c->snapshot || begin_snapshot(snapshots, c, event->time_ns) ? c : NULL;
	case MLPD_ROOTS:
		c->roots += event->roots.count;
		if (c->snapshot)
			snapshots->all.items[c->snapshot - 1].roots = c->roots;
		break;
	case MLPD_HEAP_END:
		c->ended = true;
		if (c->snapshot)
			snapshots->all.items[c->snapshot - 1].whole = c->started;
		break;
	default:
		break;
	}
	return c;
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

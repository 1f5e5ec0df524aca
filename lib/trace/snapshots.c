#include "trace/snapshots.h"

#include <stdlib.h>

#include "base/error.h"

bool shots_divides_pauses(const struct mlpd_event *event)
{
	if (event->kind == MLPD_SYNC)
		return event->sync.kind == MLPD_SYNC_WORLD_STOPPED;
	return event->kind == MLPD_GC_PHASE &&
	       (event->gc.phase == MLPD_GC_STOPPING || event->gc.phase == MLPD_GC_RESTARTED);
}

static struct collector *collector_of(struct shots *shots, uint64_t thread)
{
	return table_get(
		&shots->collectors, thread,
		(struct collector){thread, ++shots->rounds, .number = shots->collectors.count});
}

static bool begins_round(const struct shots *shots, const struct collector *c,
                         const struct mlpd_event *event)
{
	switch (event->kind) {
	case MLPD_HEAP_START:
		return c->started || c->shot || dialect_has(&shots->dialect, HAS_ROOTS_IN_SNAPSHOT);
	case MLPD_HEAP_OBJECT:
	case MLPD_ROOTS:
		return c->ended;
	default:
		return (c->ended || !c->started) && shots_divides_pauses(event);
	}
}

static bool begin_shot(struct shots *shots, struct collector *c, uint64_t time_ns)
{
	struct shot shot = {c->round, c->started ? c->start_ns : time_ns, time_ns,
	                    .roots = c->roots, .order = shots->all.count};

	if (!vec_push(&shots->all, shot))
		return false;
	c->shot = shots->all.count;
	return true;
}

struct collector *shots_step(struct shots *shots, const struct mlpd_event *event)
{
	struct collector *c = shots->recent = collector_of(shots, event->thread);

	if (!c)
		return NULL;
	if (begins_round(shots, c, event))
		*c = (struct collector){c->thread, ++shots->rounds, .number = c->number};
	switch (event->kind) {
	case MLPD_HEADER:
		/* The reader has checked it. */
		dialect_init(&shots->dialect, event->header, NULL);
		break;
	case MLPD_BUFFER:
		dialect_set_variant(&shots->dialect, event->buffer.variant);
		break;
	case MLPD_HEAP_START:
		c->started = true;
		c->start_ns = event->time_ns;
		break;
	case MLPD_HEAP_OBJECT:
		return c->shot || begin_shot(shots, c, event->time_ns) ? c : NULL;
	case MLPD_ROOTS:
		c->roots += event->roots.count;
		if (c->shot)
			shots->all.items[c->shot - 1].roots = c->roots;
		break;
	case MLPD_HEAP_END:
		c->ended = true;
		if (c->shot)
			shots->all.items[c->shot - 1].whole = c->started;
		break;
	default:
		break;
	}
	return c;
}

static int by_time(const void *left, const void *right)
{
	const struct shot *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->order, b->order);
}

void shots_settle(struct shots *shots)
{
	vec_sort(&shots->all, by_time);
}

bool shots_is_better_last(const struct shot *a, const struct shot *b)
{
	return a->whole != b->whole ? a->whole : by_time(a, b) > 0;
}

const struct shot *shots_pick(const struct shots *shots, size_t number, struct mlpd_error *error)
{
	size_t count = shots->all.count;

	if (number < count)
		return &shots->all.items[number];
	if (number == SHOTS_LAST && count) {
		const struct shot *last = shots->all.items;

		vec_each(shot, &shots->all)
			if (shots_is_better_last(shot, last))
				last = shot;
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

void shots_free(struct shots *shots)
{
	free(shots->all.items);
	table_free(&shots->collectors);
	*shots = (struct shots){0};
}

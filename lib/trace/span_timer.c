/* Pairs the edges of spans. A span may end on another thread, whose buffer comes first. */
#include "trace/span_timer.h"

bool span_timer_add(struct span_timer *timer, const struct annotation *edge, uint64_t tag,
                    struct timed_span *complete)
{
	uint64_t id = edge->span.id, time_ns = edge->span.time_ns;
	bool begins = edge->kind == ANNOTATION_BEGIN;
	struct map *others = begins ? &timer->ends : &timer->begins;
	uint64_t other = map_get(others, id);

	*complete = (struct timed_span){0};
	if (time_ns == UINT64_MAX)
		return true;
	if (!other)
		return map_set(begins ? &timer->begins : &timer->ends, id, time_ns + 1) &&
		       (!begins || !tag || map_set(&timer->tags, id, tag));
	*complete = begins ? (struct timed_span){tag, time_ns, other - 1}
	                   : (struct timed_span){map_get(&timer->tags, id), other - 1, time_ns};
	if (complete->to_ns < complete->from_ns)
		complete->to_ns = complete->from_ns;
	map_remove(others, id);
	map_remove(&timer->tags, id);
	return true;
}

void span_timer_settle(struct span_timer *timer)
{
	map_free(&timer->ends);
}

void span_timer_free(struct span_timer *timer)
{
	map_free(&timer->begins);
	map_free(&timer->ends);
	map_free(&timer->tags);
}

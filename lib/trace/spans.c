/* Pairs the beginnings and ends of spans, links them to their parents, and looks them up. */
#include "trace/spans.h"

#include <string.h>

#include "base/compiler.h"

_Static_assert(sizeof(struct span) == 40, "the manual states the memory that a span takes");

bool spans_begin(struct spans *spans, struct span_start start)
{
	int64_t name = intern_number(&spans->names, start.name, strlen(start.name));
	const uint64_t *thread = table_get(&spans->threads, start.thread, start.thread);
	uint64_t early_end = map_get(&spans->early_ends, start.id);

	if (name < 0 || !thread || spans->all.count >= UINT32_MAX)
		return false;

	struct span span = {.id = start.id,
	                    .from_ns = start.time_ns,
	                    .to_ns = early_end - 1,
	                    .parent_id = start.parent_id,
	                    .name = (uint32_t)name,
	                    .thread = (uint32_t)(thread - spans->threads.items)};
	if (early_end)
		map_remove(&spans->early_ends, start.id);
	return vec_push(&spans->all, span) &&
	       (early_end || map_set(&spans->open, start.id, spans->all.count)) &&
	       switches_add(&spans->switches, start.thread,
	                    (struct span_switch){start.time_ns, start.id});
}

bool spans_end(struct spans *spans, uint64_t id, uint64_t time_ns)
{
	uint64_t number = map_get(&spans->open, id);

	if (!number)
		return time_ns == SPAN_NEVER || map_set(&spans->early_ends, id, time_ns + 1);
	spans->all.items[number - 1].to_ns = time_ns;
	map_remove(&spans->open, id);
	return true;
}

static int by_id(const void *left, const void *right)
{
	return COMPARE(((const struct span *)left)->id, ((const struct span *)right)->id);
}

const struct span *spans_find(const struct spans *spans, uint64_t id)
{
	return id && spans->all.count ? bsearch(&(struct span){.id = id}, spans->all.items,
	                                        spans->all.count, sizeof(struct span), by_id)
	                              : NULL;
}

/* A flow of execution keeps a span as its current one even after that span has ended. */
static void link_to_parent(struct spans *spans, struct span *span)
{
	const struct span *parent =
		span->parent_id < span->id ? spans_find(spans, span->parent_id) : NULL;

	while (parent && !parent->is_open && parent->to_ns <= span->from_ns)
		parent = span_parent(spans, parent);
	if (parent && parent->depth == SPAN_MAX_DEPTH - 1)
		parent = span_parent(spans, parent);
	span->parent_id = 0;
	span->parent = parent ? (uint32_t)(parent - spans->all.items) + 1 : 0;
	span->depth = parent ? parent->depth + 1 : 0;
}

void spans_finish(struct spans *spans, uint64_t last_ns)
{
	map_free(&spans->open);
	map_free(&spans->early_ends);
	vec_sort_in_place(&spans->all, by_id);
	switches_finish(&spans->switches);
	vec_each(span, &spans->all) {
		link_to_parent(spans, span);
		span->is_open = span->to_ns == SPAN_NEVER;
		span->to_ns = MAX(span->from_ns, span->is_open ? last_ns : span->to_ns);
	}
}

struct span_moment spans_at(struct spans *spans, uint64_t thread, uint64_t time_ns)
{
	struct span_moment *moment = &spans->recent;

	if (spans->has_recent && spans->recent_thread == thread && time_ns >= moment->first_ns &&
	    time_ns <= moment->last_ns)
		return *moment;

	struct switch_interval found = switches_at(&spans->switches, thread, time_ns);
	const struct span *span = spans_find(spans, found.span);
	for (; span && !span->is_open && span->to_ns <= time_ns; span = span_parent(spans, span))
		found.first_ns = MAX(found.first_ns, span->to_ns);
	if (span && !span->is_open)
		found.last_ns = MIN(found.last_ns, span->to_ns - 1);
	spans->has_recent = true;
	spans->recent_thread = thread;
	return *moment = (struct span_moment){span, found.first_ns, found.last_ns};
}

void spans_free(struct spans *spans)
{
	free(spans->all.items);
	intern_free(&spans->names);
	table_free(&spans->threads);
	switches_free(&spans->switches);
	map_free(&spans->open);
	map_free(&spans->early_ends);
	*spans = (struct spans){0};
}

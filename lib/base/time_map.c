#include "base/time_map.h"

#include <stdlib.h>

#include "base/compiler.h"

bool history_add(struct history *history, uint64_t id, uint64_t time_ns, uint64_t value)
{
	struct facts *facts = table_get(&history->lists, id, (struct facts){0});

	if (!facts)
		return false;
	if (facts->all.count) {
		const struct fact *last = &facts->all.items[facts->all.count - 1];

		history->varies |= last->value != value;
		facts->unsorted |= last->time_ns > time_ns;
	}

	struct fact fact = {time_ns, value, facts->all.count};
	return vec_push(&facts->all, fact);
}

static int by_time(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->order, b->order);
}

const struct facts *history_of(struct history *history, uint64_t id)
{
	struct facts *facts = table_find(&history->lists, id);

	if (!facts)
		return NULL;
	if (facts->unsorted)
		vec_sort(&facts->all, by_time);
	facts->unsorted = false;
	return facts->all.count ? facts : NULL;
}

const struct fact *history_at(struct history *history, uint64_t id, uint64_t time_ns)
{
	const struct facts *facts = history_of(history, id);

	if (!facts)
		return NULL;

	size_t low = 0, high = facts->all.count;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (facts->all.items[middle].time_ns <= time_ns)
			low = middle;
		else
			high = middle;
	}
	return &facts->all.items[low];
}

void history_span(struct history *history, uint64_t id, uint64_t time_ns, uint64_t *first_ns,
                  uint64_t *last_ns)
{
	const struct facts *facts = history_of(history, id);

	if (!facts)
		return;

	const struct fact *fact = history_at(history, id, time_ns), *next = fact + 1;
	if (fact > facts->all.items && fact->time_ns > *first_ns)
		*first_ns = fact->time_ns;
	if (next < facts->all.items + facts->all.count && next->time_ns - 1 < *last_ns)
		*last_ns = next->time_ns - 1;
}

void history_free(struct history *history)
{
	vec_each(facts, &history->lists)
		free(facts->all.items);
	table_free(&history->lists);
	*history = (struct history){0};
}

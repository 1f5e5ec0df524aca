/* Keeps a list of values for each id, sorted by time on demand. */
#include "base/time_map.h"

#include <stdlib.h>

#include "base/compiler.h"

bool time_map_add(struct time_map *map, uint64_t id, uint64_t time_ns, uint64_t value)
{
	struct time_map_entries *entries = table_get(&map->lists, id, (struct time_map_entries){0});

	if (!entries)
		return false;
	if (entries->all.count) {
		const struct time_map_entry *last = &entries->all.items[entries->all.count - 1];

		map->varies |= last->value != value;
		entries->unsorted |= last->time_ns > time_ns;
	}

	struct time_map_entry entry = {time_ns, value, entries->all.count};
	return vec_push(&entries->all, entry);
}

static int by_time(const void *left, const void *right)
{
	const struct time_map_entry *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->order, b->order);
}

const struct time_map_entries *time_map_of(struct time_map *map, uint64_t id)
{
	struct time_map_entries *entries = table_find(&map->lists, id);

	if (!entries)
		return NULL;
	if (entries->unsorted)
		vec_sort(&entries->all, by_time);
	entries->unsorted = false;
	return entries->all.count ? entries : NULL;
}

const struct time_map_entry *time_map_at(struct time_map *map, uint64_t id, uint64_t time_ns)
{
	const struct time_map_entries *entries = time_map_of(map, id);

	if (!entries)
		return NULL;

	size_t low = 0, high = entries->all.count;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (entries->all.items[middle].time_ns <= time_ns)
			low = middle;
		else
			high = middle;
	}
	return &entries->all.items[low];
}

void time_map_span(struct time_map *map, uint64_t id, uint64_t time_ns, uint64_t *first_ns,
                   uint64_t *last_ns)
{
	const struct time_map_entries *entries = time_map_of(map, id);

	if (!entries)
		return;

	const struct time_map_entry *entry = time_map_at(map, id, time_ns), *next = entry + 1;
	if (entry > entries->all.items && entry->time_ns > *first_ns)
		*first_ns = entry->time_ns;
	if (next < entries->all.items + entries->all.count && next->time_ns - 1 < *last_ns)
		*last_ns = next->time_ns - 1;
}

void time_map_free(struct time_map *map)
{
	vec_each(entries, &map->lists)
		free(entries->all.items);
	table_free(&map->lists);
	*map = (struct time_map){0};
}

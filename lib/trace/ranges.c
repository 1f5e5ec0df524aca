#include "trace/ranges.h"

#include <stdlib.h>

#include "base/compiler.h"

bool ranges_add(struct ranges *ranges, struct range range)
{
	if (!range.size || range.size - 1 > UINT64_MAX - range.start)
		return true;
	range.order = ranges->all.count;
	ranges->unsorted = true;
	return vec_push(&ranges->all, range);
}

static int by_start(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->order, b->order);
}

static void sort(struct ranges *ranges)
{
	uint64_t reach = 0;

	qsort(ranges->all.items, ranges->all.count, sizeof(struct range), by_start);
	vec_each(range, &ranges->all) {
		uint64_t last = range->start + (range->size - 1);

		reach = range->reach = last > reach ? last : reach;
	}
	ranges->unsorted = false;
}

const struct range *ranges_find_next(const struct ranges *ranges, const struct range *range,
                                     uint64_t address)
{
	while (range > ranges->all.items && (--range)->reach >= address)
		if (address - range->start < range->size)
			return range;
	return NULL;
}

static size_t count_starting_by(struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->all.count;

	if (ranges->unsorted)
		sort(ranges);
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges->all.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct range *ranges_find(struct ranges *ranges, uint64_t address)
{
	size_t below = count_starting_by(ranges, address);

	return below ? ranges_find_next(ranges, ranges->all.items + below, address) : NULL;
}

uint64_t ranges_distance(struct ranges *ranges, uint64_t address)
{
	size_t below = count_starting_by(ranges, address);
	const struct range *all = ranges->all.items;
	uint64_t up = below < ranges->all.count ? all[below].start - address : UINT64_MAX;

	if (!below)
		return up;

	uint64_t down = all[below - 1].reach < address ? address - all[below - 1].reach : 0;
	return down < up ? down : up;
}

const struct range *ranges_find_at(struct ranges *ranges, uint64_t address, uint64_t time_ns)
{
	const struct range *best = ranges_find(ranges, address);

	for (const struct range *range = best; range;
	     range = ranges_find_next(ranges, range, address))
		if (best->time_ns > time_ns
		            ? range->time_ns < best->time_ns
		            : range->time_ns > best->time_ns && range->time_ns <= time_ns)
			best = range;
	return best;
}

void ranges_free(struct ranges *ranges)
{
	free(ranges->all.items);
}

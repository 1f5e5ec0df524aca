/* Searches overlapping address ranges in an array that is sorted on demand. */
#include "base/ranges.h"

#include <stdlib.h>

#include "base/compiler.h"

/* More ranges than this with one start are searched by time. */
#define MAX_SAME_START 8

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

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->order, b->order);
}

/*
 * As in a Fenwick tree, the first `count` ranges end in a span as long as the lowest set bit of
 * `count`. Returns how many ranges come before that span.
 */
static size_t before_span(size_t count)
{
	return count & (count - 1);
}

static void sort(struct ranges *ranges)
{
	struct range *all = ranges->all.items;

	qsort(all, ranges->all.count, sizeof(*all), by_start);
	for (size_t i = 0; i < ranges->all.count; i++) {
		all[i].reach = all[i].start + (all[i].size - 1);
		for (size_t count = i; count > before_span(i + 1); count = before_span(count))
			if (all[count - 1].reach > all[i].reach)
				all[i].reach = all[count - 1].reach;
	}
	ranges->unsorted = false;
}

static bool holds(const struct range *range, uint64_t address)
{
	return address - range->start < range->size;
}

/* The last of the first `count` ranges that holds the address. All must start at or below it. */
static const struct range *last_holding(const struct ranges *ranges, size_t count, uint64_t address)
{
	while (count) {
		const struct range *range = &ranges->all.items[count - 1];

		if (holds(range, address))
			return range;
		count = range->reach < address ? before_span(count) : count - 1;
	}
	return NULL;
}

/* Counts the ranges that start below the address, or at the address no later than `time_ns`. */
static size_t count_starting_by(struct ranges *ranges, uint64_t address, uint64_t time_ns)
{
	size_t low = 0, high = ranges->all.count;

	if (ranges->unsorted)
		sort(ranges);
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct range *range = &ranges->all.items[middle];

		if (range->start < address ||
		    (range->start == address && range->time_ns <= time_ns))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct range *ranges_find(struct ranges *ranges, uint64_t address)
{
	return last_holding(ranges, count_starting_by(ranges, address, UINT64_MAX), address);
}

/* Adds the ranges at `start` from around `time_ns`. Returns how many ranges start lower. */
static size_t add_near_time(struct ranges *ranges, uint64_t start, uint64_t address,
                            uint64_t time_ns, struct overlap *overlap)
{
	size_t first = start ? count_starting_by(ranges, start - 1, UINT64_MAX) : 0;
	size_t end = count_starting_by(ranges, start, time_ns) + 1;

	for (size_t i = end; i > first && end - i < MAX_SAME_START && overlap->count < MAX_OVERLAP;
	     i--)
		if (i <= ranges->all.count && holds(&ranges->all.items[i - 1], address))
			overlap->items[overlap->count++] = &ranges->all.items[i - 1];
	return first;
}

void ranges_gather(struct ranges *ranges, uint64_t address, uint64_t time_ns,
                   struct overlap *overlap)
{
	const struct range *range = ranges_find(ranges, address);

	for (overlap->count = 0; range && overlap->count < MAX_OVERLAP;) {
		size_t before = (size_t)(range - ranges->all.items);

		overlap->items[overlap->count++] = range;
		if (before >= MAX_SAME_START && range[-MAX_SAME_START].start == range->start)
			before = add_near_time(ranges, range->start, address, time_ns, overlap);
		range = last_holding(ranges, before, address);
	}
}

uint64_t ranges_distance(struct ranges *ranges, uint64_t address)
{
	size_t below = count_starting_by(ranges, address, UINT64_MAX);
	const struct range *all = ranges->all.items;
	uint64_t distance = below < ranges->all.count ? all[below].start - address : UINT64_MAX;

	for (; below; below = before_span(below)) {
		uint64_t down = all[below - 1].reach < address ? address - all[below - 1].reach : 0;

		distance = down < distance ? down : distance;
	}
	return distance;
}

const struct range *ranges_pick(const struct overlap *overlap, uint64_t time_ns)
{
	const struct range *best = NULL;

	for (size_t i = 0; i < overlap->count; i++) {
		const struct range *range = overlap->items[i];
		bool better = !best;

		if (best && best->time_ns > time_ns)
			better = range->time_ns < best->time_ns;
		else if (best)
			better = range->time_ns > best->time_ns && range->time_ns <= time_ns;
		if (better)
			best = range;
	}
	return best;
}

void ranges_free(struct ranges *ranges)
{
	free(ranges->all.items);
}

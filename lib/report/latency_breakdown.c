/*
 * Splits the time of a span. Pauses and lock waits are measured, and CPU time is estimated from
 * samples. A moment counts for the first of these that applies, and what is left is other waiting.
 */
#include "report/latency.h"

static int by_start(const void *left, const void *right)
{
	return COMPARE(((const struct time_range *)left)->from_ns,
	               ((const struct time_range *)right)->from_ns);
}

void time_ranges_merge(struct time_ranges *ranges)
{
	struct time_range *items = ranges->all.items;
	size_t count = 0;

	vec_sort(&ranges->all, by_start);
	vec_each(range, &ranges->all)
		if (count && range->from_ns <= items[count - 1].to_ns)
			items[count - 1].to_ns = MAX(items[count - 1].to_ns, range->to_ns);
		else if (range->from_ns < range->to_ns)
			items[count++] = *range;
	ranges->all.count = count;
}

/* How much of `within` the merged ranges cover. */
static uint64_t overlap(const struct time_ranges *ranges, struct time_range within)
{
	const struct time_range *items = ranges->all.items;
	size_t low = 0, high = ranges->all.count;
	uint64_t sum = 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (items[middle].to_ns <= within.from_ns)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < ranges->all.count && items[low].from_ns < within.to_ns; low++)
		sum += MIN(items[low].to_ns, within.to_ns) -
		       MAX(items[low].from_ns, within.from_ns);
	return sum;
}

static bool holds(const struct time_ranges *ranges, uint64_t time_ns)
{
	return overlap(ranges, (struct time_range){time_ns, time_ns + 1});
}

/* One stack can stand for several periods, and is then written several times. */
bool breakdown_add_sample(struct breakdown *breakdown, uint64_t thread, uint64_t time_ns,
                          uint64_t ns)
{
	size_t count = breakdown->samples.all.count;
	struct time_range *last = count ? &breakdown->samples.all.items[count - 1] : NULL;

	if (count && breakdown->thread == thread && last->to_ns == time_ns) {
		last->from_ns -= MIN(ns, last->from_ns);
		return true;
	}
	breakdown->is_parallel |= count && breakdown->thread != thread;
	breakdown->thread = thread;
	return vec_push(&breakdown->samples.all,
	                ((struct time_range){time_ns - MIN(ns, time_ns), time_ns}));
}

static uint64_t total_length(const struct time_ranges *ranges)
{
	uint64_t sum = 0;

	vec_each(range, &ranges->all)
		sum += range->to_ns - range->from_ns;
	return sum;
}

struct breakdown_times breakdown_split(struct breakdown *breakdown, const struct span *span,
                                       const struct time_ranges *pauses)
{
	struct breakdown_times times = {
		.pause_ns = overlap(pauses, (struct time_range){span->from_ns, span->to_ns})};

	time_ranges_merge(&breakdown->lock_waits);
	vec_each(wait, &breakdown->lock_waits.all) {
		struct time_range part = {MAX(wait->from_ns, span->from_ns),
		                          MIN(wait->to_ns, span->to_ns)};

		if (part.from_ns < part.to_ns)
			times.lock_ns += part.to_ns - part.from_ns - overlap(pauses, part);
	}
	vec_each(sample, &breakdown->samples.all)
		if (holds(pauses, sample->to_ns) ||
		    (!breakdown->is_parallel && holds(&breakdown->lock_waits, sample->to_ns)))
			sample->from_ns = sample->to_ns;
	times.cpu_ns = total_length(&breakdown->samples);

	/* Threads that run at once fill the time only once, and one thread no more than is left. */
	uint64_t left_ns = span_duration(span) - times.pause_ns - times.lock_ns;
	if (breakdown->is_parallel)
		time_ranges_merge(&breakdown->samples);
	else
		times.cpu_ns = MIN(times.cpu_ns, left_ns);
	times.other_ns = left_ns - MIN(total_length(&breakdown->samples), left_ns);
	return times;
}

void breakdown_free(struct breakdown *breakdown)
{
	free(breakdown->lock_waits.all.items);
	free(breakdown->samples.all.items);
}

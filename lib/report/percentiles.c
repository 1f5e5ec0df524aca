/* Sorts durations, and picks their percentiles. */
#include "report/percentiles.h"

#include <stdio.h>

#include "base/compiler.h"

#define KEY_BYTES 32

const struct percentile percentiles[] = {{"p50_ns", "p50", 50},
                                         {"p90_ns", "p90", 90},
                                         {"p99_ns", "p99", 99},
                                         {"max_ns", "max", 100},
                                         {0}};

static int by_value(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void put(json_t *to, const char *prefix, const char *name, uint64_t value)
{
	char key[KEY_BYTES];

	snprintf(key, sizeof(key), "%s%s", prefix, name);
	doc_number(to, key, value);
}

void percentiles_describe(struct durations *durations, const char *prefix, json_t *to)
{
	size_t count = durations->all.count;
	uint64_t total_ns = 0;

	vec_sort_in_place(&durations->all, by_value);
	vec_each(ns, &durations->all)
		total_ns += *ns;
	put(to, prefix, "total_ns", total_ns);
	for (const struct percentile *rank = percentiles; rank->key; rank++)
		put(to, prefix, rank->key,
		    count ? durations->all.items[(count * rank->percent - 1) / 100] : 0);
}

uint64_t percentile_at(const json_t *figures, const char *prefix, const struct percentile *rank)
{
	char key[KEY_BYTES];

	snprintf(key, sizeof(key), "%s%s", prefix, rank->key);
	return number_at(figures, key);
}

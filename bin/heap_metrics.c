/* Measures the metrics of mlpd-heap's --fail-above. */
#include "bin/heap_metrics.h"

enum {
	LIVE_BYTES,
	LIVE_COUNT,
	RETAINED_BYTES
};

const struct metric heap_metrics[] = {
	[LIVE_BYTES] = {"live-bytes", METRIC_BYTES, "CLASS",
                        "own size of the objects in the snapshot", NULL},
	[LIVE_COUNT] = {"live-count", METRIC_COUNT, "CLASS", "objects in the snapshot", NULL},
	[RETAINED_BYTES] = {"retained-bytes", METRIC_BYTES, "CLASS",
                            "size of those objects and of all that one of them retains", NULL},
	{0},
};

bool heap_metrics_needs_dominators(const struct thresholds *thresholds)
{
	vec_each(limit, &thresholds->limits)
		if (limit->klass && limit->metric == &heap_metrics[RETAINED_BYTES])
			return true;
	return false;
}

static bool measure(const struct loaded_snapshot *loaded, const struct limit *limit,
                    const struct map *set, uint64_t *value)
{
	if (limit->klass && limit->metric == &heap_metrics[RETAINED_BYTES])
		return retained_by_set(&loaded->heap, &loaded->dominators, set, value, NULL) == 0;
	*value = 0;
	vec_each(row, &class_histogram_of(&loaded->analysis->histogram, loaded->snapshot)->rows)
		if (!limit->klass || map_get(set, row->label))
			*value += limit->metric == &heap_metrics[LIVE_COUNT] ? row->count
			                                                     : row->bytes;
	return true;
}

bool heap_metrics_measure(void *context, const struct limit *limit, bool of_base, uint64_t *value,
                          struct out *why)
{
	const struct heap_query *query = context;
	const struct loaded_snapshot *loaded = of_base ? &query->base : &query->now;
	struct map set = {0};

	if (!loaded->snapshot->whole) {
		out_text(why, "the snapshot is incomplete; pick a whole one from --list");
		return false;
	}

	int64_t matches = limit->klass ? heap_query_match(query, limit->klass, &set, why) : 1;
	bool measured = matches > 0 && measure(loaded, limit, &set, value);
	if (matches && !measured)
		out_text(why, "out of memory");
	map_free(&set);
	return measured;
}

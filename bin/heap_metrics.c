#include "bin/heap_metrics.h"

enum {
	LIVE_BYTES,
	LIVE_COUNT,
	RETAINED_BYTES
};

const struct metric heap_metrics[] = {
	[LIVE_BYTES] = {"live-bytes", METRIC_BYTES, true, "own size of the objects in the snapshot",
                        NULL},
	[LIVE_COUNT] = {"live-count", METRIC_COUNT, true, "objects in the snapshot", NULL},
	[RETAINED_BYTES] = {"retained-bytes", METRIC_BYTES, true,
                            "size of those objects and of all that one of them retains", NULL},
	{0},
};

bool heap_gate_needs_dominators(const struct gate *gate)
{
	vec_each(limit, &gate->limits)
		if (limit->klass && limit->metric == &heap_metrics[RETAINED_BYTES])
			return true;
	return false;
}

static bool measure(const struct subject *subject, const struct limit *limit, const struct map *set,
                    uint64_t *value)
{
	if (limit->klass && limit->metric == &heap_metrics[RETAINED_BYTES])
		return retained_by_set(&subject->heap, &subject->dominators, set, value, NULL) == 0;
	*value = 0;
	vec_each(row, &census_of(&subject->study->census, subject->shot)->rows)
		if (!limit->klass || map_get(set, row->label))
			*value += limit->metric == &heap_metrics[LIVE_COUNT] ? row->count
			                                                     : row->bytes;
	return true;
}

bool heap_gate_measure(void *context, const struct limit *limit, bool of_base, uint64_t *value,
                       struct out *why)
{
	const struct findings *findings = context;
	const struct subject *subject = of_base ? &findings->base : &findings->now;
	struct map set = {0};

	if (!subject->shot->whole) {
		out_text(why, "the snapshot is incomplete; pick a whole one from --list");
		return false;
	}

	int64_t matches = limit->klass ? findings_match(findings, limit->klass, &set, why) : 1;
	bool measured = matches > 0 && measure(subject, limit, &set, value);
	if (matches && !measured)
		out_text(why, "out of memory");
	map_free(&set);
	return measured;
}

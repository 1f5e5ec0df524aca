/* Percentiles of durations, by nearest rank. */
#ifndef REPORT_PERCENTILES_H
#define REPORT_PERCENTILES_H

#include "base/vec.h"
#include "report/doc.h"

/* All zero is empty. */
struct durations {
	VEC(uint64_t) all;
};

struct percentile {
	const char *key, *title; /* as in "p50_ns" and "p50" */
	size_t percent;
};

/* Ends with a NULL key. */
extern const struct percentile percentiles[];

/* Sorts the durations, and adds "total_ns" and each percentile, with the prefix before the key. */
void percentiles_describe(struct durations *durations, const char *prefix, json_t *to);

uint64_t percentile_at(const json_t *figures, const char *prefix, const struct percentile *rank);

#endif

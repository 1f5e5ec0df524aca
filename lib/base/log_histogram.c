/* Counts durations in buckets of logarithmic width, and finds their quantiles. */
#include "base/log_histogram.h"

#include <stddef.h>

#include "base/compiler.h"

void log_histogram_add(struct log_histogram *histogram, uint64_t duration_ns)
{
	if (!duration_ns)
		return;

	unsigned zeros = (unsigned)__builtin_clzll(duration_ns);
	uint64_t step = duration_ns << zeros << 1 >> (64 - LOG_HISTOGRAM_STEP_BITS);
	struct log_bucket *bucket =
		&histogram->buckets[(63 - zeros) << LOG_HISTOGRAM_STEP_BITS | step];
	bucket->count++;
	bucket->sum_ns += duration_ns;
}

static uint64_t mean(const struct log_bucket *bucket)
{
	return bucket->count ? bucket->sum_ns / bucket->count : 0;
}

uint64_t log_histogram_count(const struct log_histogram *histogram, uint64_t least_ns)
{
	uint64_t count = 0;

	for (size_t i = 0; i < COUNT_OF(histogram->buckets); i++)
		if (mean(&histogram->buckets[i]) >= least_ns)
			count += histogram->buckets[i].count;
	return count;
}

uint64_t log_histogram_at(const struct log_histogram *histogram, uint64_t least_ns, uint64_t rank)
{
	uint64_t seen = 0;

	for (size_t i = 0; i < COUNT_OF(histogram->buckets); i++) {
		if (mean(&histogram->buckets[i]) >= least_ns)
			seen += histogram->buckets[i].count;
		if (seen > rank)
			return mean(&histogram->buckets[i]);
	}
	return 0;
}

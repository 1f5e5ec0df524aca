/* Counts durations in buckets of logarithmic width, and finds their quantiles. */
#include "base/log_histogram.h"

#include <stddef.h>

#include "base/compiler.h"

void log_histogram_add(struct log_histogram *gaps, uint64_t gap_ns)
{
	if (!gap_ns)
		return;

	unsigned zeros = (unsigned)__builtin_clzll(gap_ns);
	uint64_t step = gap_ns << zeros << 1 >> (64 - LOG_HISTOGRAM_STEP_BITS);
	struct gap_class *class = &gaps->classes[(63 - zeros) << LOG_HISTOGRAM_STEP_BITS | step];
	class->count++;
	class->sum_ns += gap_ns;
}

static uint64_t mean(const struct gap_class *class)
{
	return class->count ? class->sum_ns / class->count : 0;
}

uint64_t log_histogram_count(const struct log_histogram *gaps, uint64_t least_ns)
{
	uint64_t count = 0;

	for (size_t i = 0; i < COUNT_OF(gaps->classes); i++)
		if (mean(&gaps->classes[i]) >= least_ns)
			count += gaps->classes[i].count;
	return count;
}

uint64_t log_histogram_at(const struct log_histogram *gaps, uint64_t least_ns, uint64_t rank)
{
	uint64_t seen = 0;

	for (size_t i = 0; i < COUNT_OF(gaps->classes); i++) {
		if (mean(&gaps->classes[i]) >= least_ns)
			seen += gaps->classes[i].count;
		if (seen > rank)
			return mean(&gaps->classes[i]);
	}
	return 0;
}

/* A histogram of durations, such as the gaps between samples, which show the sampling rate. */
#ifndef BASE_LOG_HISTOGRAM_H
#define BASE_LOG_HISTOGRAM_H

#include <stdint.h>

#define LOG_HISTOGRAM_STEP_BITS 3

/* There are eight buckets for each power of two. All zero is empty. */
struct log_histogram {
	struct log_bucket {
		uint64_t count, sum_ns;
	} buckets[64 << LOG_HISTOGRAM_STEP_BITS];
};

void log_histogram_add(struct log_histogram *histogram, uint64_t duration_ns);

/* Counts the durations in the buckets whose mean is at least `least_ns`. */
uint64_t log_histogram_count(const struct log_histogram *histogram, uint64_t least_ns);

/* Returns the bucket mean at `rank`, from 0, among those durations; 0 if there are too few. */
uint64_t log_histogram_at(const struct log_histogram *histogram, uint64_t least_ns, uint64_t rank);

#endif

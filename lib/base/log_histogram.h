/* The times between one thread's samples, which tell a rate where the header does not. */
#ifndef BASE_LOG_HISTOGRAM_H
#define BASE_LOG_HISTOGRAM_H

#include <stdint.h>

#define LOG_HISTOGRAM_STEP_BITS 3

/* A histogram with eight classes to each power of two. All zero is empty. */
struct log_histogram {
	struct gap_class {
		uint64_t count, sum_ns;
	} classes[64 << LOG_HISTOGRAM_STEP_BITS];
};

void log_histogram_add(struct log_histogram *gaps, uint64_t gap_ns);

/* How many are about that long or longer. */
uint64_t log_histogram_count(const struct log_histogram *gaps, uint64_t least_ns);

/* About how long the gap of that rank is, counting from 0 among those; 0 if there is none. */
uint64_t log_histogram_at(const struct log_histogram *gaps, uint64_t least_ns, uint64_t rank);

#endif

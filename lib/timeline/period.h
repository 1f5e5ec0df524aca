/* How much time a sample stands for, from the header and the gaps between one thread's samples. */
#ifndef TIMELINE_PERIOD_H
#define TIMELINE_PERIOD_H

#include "base/log_histogram.h"
#include "trace/sampling.h"

struct period {
	uint64_t ns;             /* a microsecond or more */
	uint64_t longest_gap_ns; /* between samples that still make one slice */
};

struct period period_from_gaps(const struct log_histogram *gaps, struct sampling asked);

#endif

/* How much time a sample stands for, from the header and the gaps between one thread's samples. */
#ifndef TRACE_TIMELINE_PERIOD_H
#define TRACE_TIMELINE_PERIOD_H

#include "trace/sampling.h"

#define GAP_STEP_BITS 3

/* A histogram with eight classes to each power of two. All zero is empty. */
struct gaps {
	struct gap_class {
		uint64_t count, sum_ns;
	} classes[64 << GAP_STEP_BITS];
};

void gaps_note(struct gaps *gaps, uint64_t gap_ns);

struct period {
	uint64_t ns;             /* a microsecond or more */
	uint64_t longest_gap_ns; /* between samples that still make one slice */
};

struct period gaps_period(const struct gaps *gaps, struct sampling asked);

#endif

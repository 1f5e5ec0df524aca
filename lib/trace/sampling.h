/* The rate and the clock of the sampler, which a trace tells only in the options of its header. */
#ifndef TRACE_SAMPLING_H
#define TRACE_SAMPLING_H

#include <stdbool.h>

#include "mlpd.h"

/*
 * Every thread is sampled at each tick, running or not, so only on the wall clock does a sample
 * stand for a period of its thread's time. The other clock is the CPU time of the whole process: it
 * runs faster with each busy thread, and the kernel may deliver far fewer ticks than were asked
 * for.
 */
struct sampling {
	uint64_t period_ns; /* as asked for; 0: the trace does not say */
	bool wall;
};

struct sampling sampling_of(const struct mlpd_header *header);

#endif

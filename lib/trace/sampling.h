/* How samples and allocations were picked, which only the options in a trace's header say. */
#ifndef TRACE_SAMPLING_H
#define TRACE_SAMPLING_H

#include <stdbool.h>

#include "mlpd.h"

/*
 * Mono's profiler samples every thread at each tick, running or not, so only on the wall clock does
 * a sample stand for a period of its thread's time. Its other clock is the CPU time of the whole
 * process: that runs faster with each busy thread, and the kernel may deliver far fewer ticks than
 * were asked for. Our agent has a CPU clock for each thread instead.
 */
struct sampling {
	uint64_t period_ns; /* as requested; 0 if unknown, or if hardware events drove sampling */
	uint64_t wait_period_ns; /* of the samples of waiting threads; 0 if there are none */
	bool wall;
	bool by_agent;
	uint64_t alloc_mean, native_mean; /* bytes between recorded allocations; 0 for all */
};

/* False when memory runs out. */
bool sampling_read(struct sampling *sampling, const struct mlpd_header *header);

/* The thread time that one sample stands for; 0 if the trace does not say. */
static inline uint64_t sampling_each_ns(const struct sampling *sampling)
{
	return sampling->wall || sampling->by_agent ? sampling->period_ns : 0;
}

struct allocated {
	uint64_t objects, bytes;
};

struct allocated sampling_estimate(uint64_t mean, const struct mlpd_event *alloc);

/* The objects and bytes that a recorded allocation stands for, independent of other events. */
static inline struct allocated sampling_allocated(uint64_t mean, const struct mlpd_event *alloc)
{
	return mean ? sampling_estimate(mean, alloc) : (struct allocated){1, alloc->alloc.size};
}

#endif

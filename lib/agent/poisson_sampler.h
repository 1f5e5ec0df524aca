/* Samples allocations so that every byte has the same chance, one in `mean`. */
#ifndef AGENT_POISSON_SAMPLER_H
#define AGENT_POISSON_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

/* The state for one thread. A zeroed struct is ready for use. */
struct poisson_sampler {
	int64_t bytes_left;
	unsigned short random[3];
};

bool poisson_sampler_select(struct poisson_sampler *sampler, uint64_t mean, uint64_t size);

#endif

/* Draws the distance between sampled bytes from an exponential distribution. */
#include "agent/poisson_sampler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "agent/clock.h"
#include "base/compiler.h"

static int64_t draw_gap(struct poisson_sampler *sampler, uint64_t mean)
{
	return (int64_t)fmin(-log(1 - erand48(sampler->random)) * (double)mean, 0x1p62) + 1;
}

bool poisson_sampler_select(struct poisson_sampler *sampler, uint64_t mean, uint64_t size)
{
	if (unlikely(!sampler->bytes_left)) {
		uint64_t seed = clock_ns() * 0x9e3779b97f4a7c15U;

		memcpy(sampler->random, &seed, sizeof(sampler->random));
		sampler->bytes_left = draw_gap(sampler, mean);
	}
	sampler->bytes_left -= (int64_t)size;
	if (sampler->bytes_left > 0)
		return false;
	sampler->bytes_left = draw_gap(sampler, mean);
	return true;
}

#include "agent/poisson_sampler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "agent/clock.h"
#include "base/compiler.h"

static int64_t draw_gap(struct picker *picker, uint64_t mean)
{
	return (int64_t)fmin(-log(1 - erand48(picker->random)) * (double)mean, 0x1p62) + 1;
}

bool picker_picks(struct picker *picker, uint64_t mean, uint64_t size)
{
	if (unlikely(!picker->bytes_left)) {
		uint64_t seed = clock_ns() * 0x9e3779b97f4a7c15U;

		memcpy(picker->random, &seed, sizeof(picker->random));
		picker->bytes_left = draw_gap(picker, mean);
	}
	picker->bytes_left -= (int64_t)size;
	if (picker->bytes_left > 0)
		return false;
	picker->bytes_left = draw_gap(picker, mean);
	return true;
}

/* Random numbers that are the same for a seed on every machine. */
#ifndef RIG_DICE_H
#define RIG_DICE_H

#include "base/hash.h"

struct dice {
	uint64_t seed, throws;
};

/* From 0 to sides - 1; 0 if there are none. */
static inline uint64_t roll(struct dice *dice, uint64_t sides)
{
	return sides ? hash_mix(hash_mix(dice->seed, 1), ++dice->throws) % sides : 0;
}

#endif

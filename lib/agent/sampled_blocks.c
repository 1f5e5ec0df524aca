/* Keeps the sampled blocks in a fixed hash table with buckets of a few slots. */
#include "agent/sampled_blocks.h"

#include <stdatomic.h>

#include "base/hash.h"

#define BUCKETS (1U << 14)
#define WAYS 7

static struct bucket {
	_Alignas(64) _Atomic uintptr_t blocks[WAYS];
	_Atomic bool overflowed;
} buckets[BUCKETS];

_Static_assert(sizeof(struct bucket) == 64, "a bucket fills one cache line");

static struct bucket *bucket_of(uintptr_t block)
{
	return &buckets[hash_mix(0, block) % BUCKETS];
}

static bool swap(struct bucket *bucket, uintptr_t from, uintptr_t to)
{
	for (unsigned i = 0; i < WAYS; i++) {
		uintptr_t found = atomic_load_explicit(&bucket->blocks[i], memory_order_relaxed);

		if (found == from && atomic_compare_exchange_strong(&bucket->blocks[i], &found, to))
			return true;
	}
	return false;
}

void sampled_blocks_add(uintptr_t block)
{
	if (!swap(bucket_of(block), 0, block))
		bucket_of(block)->overflowed = true;
}

bool sampled_blocks_remove(uintptr_t block)
{
	struct bucket *bucket = bucket_of(block);

	return swap(bucket, block, 0) || bucket->overflowed;
}

#include "agent/codemap.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A range is listed under each kilobyte that it touches, newest first. */
#define GRAIN_BITS 10
#define BUCKETS (1U << 16)

static const struct code_range *_Atomic buckets[BUCKETS];

void codemap_add(uintptr_t start, size_t size, uint32_t id)
{
	uintptr_t first = start >> GRAIN_BITS;
	size_t grains = size ? ((start + size - 1) >> GRAIN_BITS) - first + 1 : 0;
	struct code_range *ranges = grains ? calloc(grains, sizeof(*ranges)) : NULL;

	for (size_t i = 0; ranges && i < grains; i++) {
		const struct code_range *_Atomic *bucket = &buckets[(first + i) % BUCKETS];

		ranges[i] = (struct code_range){start, size, id, *bucket};
		while (!atomic_compare_exchange_weak(bucket, &ranges[i].older, &ranges[i]))
			continue;
	}
} /* NOLINT(clang-analyzer-unix.Malloc): the buckets keep it */

const struct code_range *codemap_find(uintptr_t address)
{
	const struct code_range *range = buckets[(address >> GRAIN_BITS) % BUCKETS];

	while (range && address - range->start >= range->size)
		range = range->older;
	return range;
}

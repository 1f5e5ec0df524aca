/* Keeps the addresses of sampled objects up to date as the collector moves them. */
#include "agent/survivors.h"

#include <stdatomic.h>

#include "agent/addresses.h"

/*
 * The most objects sampled between two collections. Beyond that, every moved object counts as
 * sampled.
 */
#define MAX_SAMPLES (1U << 18)

static _Atomic uintptr_t samples[MAX_SAMPLES];
static _Atomic size_t sample_count;

/*
 * `young` has the new samples that have yet to move in this pause; `old` the addresses of moved
 * samples.
 */
static struct addresses young, old;
static size_t indexed;
static bool out_of_memory; /* memory has run out, so all moves are needed from now on */

void survivors_add(uintptr_t object)
{
	size_t index = atomic_fetch_add_explicit(&sample_count, 1, memory_order_relaxed);

	if (index < MAX_SAMPLES)
		atomic_store_explicit(&samples[index], object, memory_order_relaxed);
}

static void index_samples(void)
{
	for (; indexed < sample_count && indexed < MAX_SAMPLES; indexed++) {
		uintptr_t object =
			atomic_exchange_explicit(&samples[indexed], 0, memory_order_relaxed);

		if (object && !addresses_add(&young, object, object))
			out_of_memory = true;
	}
}

/*
 * A move onto the address of a sampled object shows that the sampled object is dead. Without that
 * move, a reader would mistake the new object for the dead one.
 */
bool survivors_on_move(uintptr_t from, uintptr_t to)
{
	index_samples();

	bool sampled = addresses_remove(&young, from) || addresses_remove(&old, from) ||
	               sample_count > MAX_SAMPLES;
	bool replaces = addresses_remove(&old, to);
	if (sampled && !addresses_add(&old, to, to))
		out_of_memory = true;
	return sampled || replaces || out_of_memory;
}

/* The sampled objects that have not moved are dead, or stay where they are. */
void survivors_end_pause(void)
{
	addresses_free(&young);
	sample_count = indexed = 0;
}

/* Keeps the addresses of sampled objects up to date as the collector moves them. */
#include "agent/survivors.h"

#include <stdatomic.h>

#include "agent/addresses.h"

/*
 * The most objects sampled between two collections. Beyond that, every moved object counts as
 * sampled.
 */
#define MAX_PICKS (1U << 18)

static _Atomic uintptr_t picks[MAX_PICKS];
static _Atomic size_t pick_count;

/*
 * `young` has the new samples that have yet to move in this pause; `old` the addresses of moved
 * samples.
 */
static struct addresses young, old;
static size_t indexed;
static bool lost; /* memory has run out, so all moves are needed from now on */

void survivors_pick(uintptr_t object)
{
	size_t place = atomic_fetch_add_explicit(&pick_count, 1, memory_order_relaxed);

	if (place < MAX_PICKS)
		atomic_store_explicit(&picks[place], object, memory_order_relaxed);
}

static void index_picks(void)
{
	for (; indexed < pick_count && indexed < MAX_PICKS; indexed++) {
		uintptr_t object =
			atomic_exchange_explicit(&picks[indexed], 0, memory_order_relaxed);

		lost |= object && !addresses_add(&young, object, object);
	}
}

/*
 * A move onto the address of a sampled object shows that the sampled object is dead. Without that
 * move, a reader would mistake the new object for the dead one.
 */
bool survivors_move(uintptr_t from, uintptr_t to)
{
	index_picks();

	bool picked = addresses_take(&young, from) || addresses_take(&old, from) ||
	              pick_count > MAX_PICKS;
	bool replaces = addresses_take(&old, to);
	lost |= picked && !addresses_add(&old, to, to);
	return picked || replaces || lost;
}

/* The sampled objects that have not moved are dead, or stay where they are. */
void survivors_settle(void)
{
	addresses_free(&young);
	pick_count = indexed = 0;
}

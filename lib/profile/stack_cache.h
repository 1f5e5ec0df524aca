/*
 * Caches the node of each backtrace. Programs repeat themselves, and recognising a whole backtrace
 * is much faster than following it frame by frame. Any entry may be evicted.
 */
#ifndef PROFILE_STACK_CACHE_H
#define PROFILE_STACK_CACHE_H

#include "mlpd.h"

/* All zero is empty. */
struct stack_cache {
	struct stack_cache_table *table;
};

/*
 * Returns the slot for the backtrace's node, which holds 0 unless a node was stored for the same
 * `key` and methods. Valid until the next call. NULL if there is no room.
 */
uint32_t *stack_cache_find(struct stack_cache *cache, uint32_t key, const uint64_t *methods,
                           size_t depth);

void stack_cache_free(struct stack_cache *cache);

#endif

/*
 * What backtraces were found to stand for. Programs repeat themselves, and to know a whole
 * backtrace again is much faster than to follow it frame by frame. It forgets as it likes, to stay
 * small.
 */
#ifndef PROFILE_STACK_CACHE_H
#define PROFILE_STACK_CACHE_H

#include "mlpd.h"

/* All zero is empty. */
struct stack_cache {
	struct stack_cache_table *table;
};

/*
 * The place for the answer, which holds 0 unless one has been put there for the same `key` and
 * methods. Valid until the next call. NULL if there is no room.
 */
uint32_t *stack_cache_find(struct stack_cache *cache, uint32_t key, const uint64_t *methods,
                           size_t depth);

void stack_cache_free(struct stack_cache *cache);

#endif

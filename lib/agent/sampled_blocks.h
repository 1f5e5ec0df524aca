/* A lock-free set of the native blocks that were sampled and are not freed yet. */
#ifndef AGENT_SAMPLED_BLOCKS_H
#define AGENT_SAMPLED_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

void sampled_blocks_add(uintptr_t block);

/*
 * Removes the block, and returns whether it was in the set. A bucket that has overflowed returns
 * true for any block, which costs only a needless free event.
 */
bool sampled_blocks_remove(uintptr_t block);

#endif

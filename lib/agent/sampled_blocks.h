/* The native blocks that were picked as samples and are not freed yet. It takes no lock. */
#ifndef AGENT_SAMPLED_BLOCKS_H
#define AGENT_SAMPLED_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

void sampled_blocks_add(uintptr_t block);

/*
 * Removes the block. In a crowded set it may be true of others too, which costs only a free event.
 */
bool sampled_blocks_remove(uintptr_t block);

#endif

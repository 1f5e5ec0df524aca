/* A hash table from the addresses of objects to their nodes, made for many lookups at a time. */
#ifndef HEAP_ADDRESS_INDEX_H
#define HEAP_ADDRESS_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_NODE UINT32_MAX
_Static_assert(NO_NODE == (uint32_t)-1, "an empty slot and memset with 0xff both give NO_NODE");

/*
 * A slot is 0 if free. Otherwise its low bits are 1 + a node, and the rest is a tag from the hash,
 * which saves most reads of other nodes' addresses. free(index.slots) releases the index.
 */
struct address_index {
	uint32_t *slots;
	size_t mask;
	uint32_t node_mask;
	const uint64_t *addresses; /* by node; these stay the caller's */
};

/* Of two nodes at one address, the first is found. False when memory runs out. */
bool address_index_init(struct address_index *index, const uint64_t *addresses, uint32_t count);

/* NO_NODE if no object has that address. */
uint32_t address_index_find(const struct address_index *index, uint64_t address);

/* Does the same for each address, on up to `jobs` threads. Returns how many give NO_NODE. */
size_t address_index_find_all(const struct address_index *index, const uint64_t *addresses,
                              uint32_t *nodes, size_t count, unsigned jobs);

#endif

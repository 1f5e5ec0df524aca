/*
 * A hash table from addresses to addresses, for one thread at a time. Unlike struct map, the table
 * gets its memory from mmap, so it can grow while the collector has suspended a thread inside
 * malloc.
 */
#ifndef AGENT_ADDRESSES_H
#define AGENT_ADDRESSES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed struct is an empty table. */
struct addresses {
	struct address_pair *slots;
	size_t count, capacity;
};

/* Key and value must not be 0. A key can have several values. False when memory runs out. */
bool addresses_add(struct addresses *table, uintptr_t key, uintptr_t value);

/* Removes one of the key's values and returns it, or 0 if there is none. */
uintptr_t addresses_remove(struct addresses *table, uintptr_t key);

void addresses_free(struct addresses *table);

#endif

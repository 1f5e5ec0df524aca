/*
 * Arrays with an item for each node or edge. Such arrays are accessed at random, so huge pages are
 * requested, to save TLB misses.
 */
#ifndef HEAP_ARRAY_H
#define HEAP_ARRAY_H

#include "base/vec.h"

/* How many items ahead a loop prefetches. A load that depends on another doubles the distance. */
#define ARRAY_AHEAD ((size_t)16)

/* As calloc, with one item to spare. */
void *array_new(size_t count, size_t size);

/* As vec_reserve. */
#define array_reserve(v, wanted) \
	((wanted) <= (v)->capacity || \
	 array_grow(&(v)->items, &(v)->capacity, (wanted), sizeof(*(v)->items)))

bool array_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size);

#endif

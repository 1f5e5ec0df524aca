/* Arrays with an item for each node or edge. */
#ifndef HEAP_ARRAY_H
#define HEAP_ARRAY_H

#include <stddef.h>

/*
 * As calloc, with one item to spare. Such arrays are accessed at random, so huge pages are
 * requested, to save TLB misses.
 */
void *array_new(size_t count, size_t size);

#endif

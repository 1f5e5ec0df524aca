/* Arrays with an item for each node or edge. */
#ifndef HEAP_ARRAY_H
#define HEAP_ARRAY_H

#include <stddef.h>

/*
 * As calloc, with one item to spare. References lead all over such an array, so it asks for huge
 * pages, whose addresses the processor can keep at hand.
 */
void *array_new(size_t count, size_t size);

#endif

/* Allocates large arrays on huge pages. */
#include "heap/array.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* A growing array may hardly use its last huge page, so that page must be a small share of it. */
#define MIN_GROWN_BYTES (16 * HUGE_PAGE)

/* Covers every page of the array, since realloc must copy a mapping that advice has split. */
static void request_huge_pages(char *array)
{
	size_t lead = (uintptr_t)array % (size_t)getpagesize();

	madvise(array - lead, lead + malloc_usable_size(array), MADV_HUGEPAGE);
}

void *array_new(size_t count, size_t size)
{
	void *array = calloc(count + 1, size);

	if (array && count * size >= HUGE_PAGE)
		request_huge_pages(array);
	return array;
}

bool array_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
	void *items;

	if (!vec_grow(items_pointer, capacity, wanted, item_size))
		return false;
	memcpy(&items, items_pointer, sizeof(items));
	if (*capacity * item_size >= MIN_GROWN_BYTES)
		request_huge_pages(items);
	return true;
}

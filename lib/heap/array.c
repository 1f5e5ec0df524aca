/* Allocates large arrays on huge pages. */
#include "heap/array.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* In a smaller array, the unused part of the last huge page would waste too large a share. */
#define MIN_HUGE_BYTES ((size_t)4 << 20)

/* Covers every page of the array, since realloc must copy a mapping that advice has split. */
static void request_huge_pages(char *array, size_t bytes)
{
	if (bytes < MIN_HUGE_BYTES)
		return;

	size_t lead = (uintptr_t)array % (size_t)getpagesize();
	madvise(array - lead, lead + malloc_usable_size(array), MADV_HUGEPAGE);
}

void *array_new(size_t count, size_t size)
{
	void *array = calloc(count + 1, size);

	if (array)
		request_huge_pages(array, count * size);
	return array;
}

bool array_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
	void *items;

	if (!vec_grow(items_pointer, capacity, wanted, item_size))
		return false;
	memcpy(&items, items_pointer, sizeof(items));
	request_huge_pages(items, *capacity * item_size);
	return true;
}

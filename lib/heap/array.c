/* Allocates large arrays on huge pages. */
#include "heap/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

void *array_new(size_t count, size_t size)
{
	char *array = calloc(count + 1, size);
	size_t lead = -(uintptr_t)array % HUGE_PAGE;

	if (array && count * size >= lead + HUGE_PAGE)
		madvise(array + lead, (count * size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
	return array;
}

/* Grows the arrays of vec.h. */
#include "base/vec.h"

#include <stdlib.h>
#include <string.h>

bool vec_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t grown = wanted > *capacity * 2 ? wanted : *capacity * 2;
	void *items;

	memcpy(&items, items_pointer, sizeof(items));
	items = reallocarray(items, grown, item_size);
	if (!items)
		return false;
	memcpy(items_pointer, &items, sizeof(items));
	*capacity = grown;
	return true;
}

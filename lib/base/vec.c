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

struct heap_order {
	char *items;
	size_t item_size;
	int (*compare)(const void *, const void *);
};

static bool is_less(const struct heap_order *heap, size_t a, size_t b)
{
	return heap->compare(heap->items + a * heap->item_size, heap->items + b * heap->item_size) <
	       0;
}

static void swap(const struct heap_order *heap, size_t a, size_t b)
{
	char *restrict first = heap->items + a * heap->item_size;
	char *restrict second = heap->items + b * heap->item_size;

	for (size_t i = 0, size = heap->item_size; i < size; i++) {
		char byte = first[i];

		first[i] = second[i];
		second[i] = byte;
	}
}

static void sift_down(const struct heap_order *heap, size_t parent, size_t count)
{
	for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
		child += child + 1 < count && is_less(heap, child, child + 1);
		if (!is_less(heap, parent, child))
			return;
		swap(heap, parent, child);
	}
}

void vec_heapsort(void *items, size_t count, size_t item_size,
                  int (*compare)(const void *, const void *))
{
	struct heap_order heap = {items, item_size, compare};
	size_t sorted = 1;

	while (sorted < count && !is_less(&heap, sorted, sorted - 1))
		sorted++;
	if (sorted >= count)
		return;
	for (size_t parent = count / 2; parent--;)
		sift_down(&heap, parent, count);
	while (--count) {
		swap(&heap, 0, count);
		sift_down(&heap, 0, count);
	}
}

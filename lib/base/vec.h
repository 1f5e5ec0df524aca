/* A growing array of any type. All zero is empty; free(v.items) releases it. */
#ifndef BASE_VEC_H
#define BASE_VEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define VEC(type) \
	struct { \
		__typeof__(type) *items; \
		size_t count, capacity; \
	}

/* vec_reserve and vec_push return false when memory runs out, and then change nothing. */
#define vec_reserve(v, wanted) \
	((wanted) <= (v)->capacity || \
	 vec_grow(&(v)->items, &(v)->capacity, (wanted), sizeof(__typeof__(*(v)->items))))
#define vec_push(v, item) \
	(vec_reserve(v, (v)->count + 1) && ((v)->items[(v)->count++] = (item), true))

/* As qsort, which must not be given the NULL of an empty array. */
#define vec_sort(v, compare) \
	((v)->count ? qsort((v)->items, (v)->count, sizeof(__typeof__(*(v)->items)), compare) \
	            : (void)0)

/* As vec_sort, but slower and not stable. For an array too large for the copy that qsort makes. */
#define vec_sort_in_place(v, compare) \
	vec_heapsort((v)->items, (v)->count, sizeof(__typeof__(*(v)->items)), compare)

/* Runs with `item` pointing to each element in turn. The array must not grow meanwhile. */
#define vec_each(item, v) \
	for (__typeof__(*(v)->items) *(item) = (v)->items; \
	     (item) && (item) < (v)->items + (v)->count; (item)++)

bool vec_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size);
void vec_heapsort(void *items, size_t count, size_t item_size,
                  int (*compare)(const void *, const void *));

#endif

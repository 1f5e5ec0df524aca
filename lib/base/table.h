/* A VEC whose items are also found by a 64-bit key. They stay in order of arrival. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stdlib.h>

#include "base/map.h"
#include "base/vec.h"

/* All zero is empty. */
#define TABLE(type) \
	struct { \
		__typeof__(type) *items; \
		size_t count, capacity; \
		struct map by_key; /* 1 + an index into items */ \
	}

/* The item, which is valid until the next one is added; NULL if there is none. */
#define table_find(t, key) \
	({ \
		uint64_t found_ = map_get(&(t)->by_key, key); \
		found_ ? &(t)->items[found_ - 1] : NULL; \
	})

/* As table_find, but adds the last argument as a missing item. NULL when memory runs out. */
#define table_get(t, key, ...) \
	({ \
		uint64_t key_ = (key), number_ = map_get(&(t)->by_key, key_); \
		if (!number_ && vec_reserve(t, (t)->count + 1) && \
		    map_set(&(t)->by_key, key_, (t)->count + 1)) { \
			(t)->items[(t)->count] = (__VA_ARGS__); \
			number_ = ++(t)->count; \
		} \
		number_ ? &(t)->items[number_ - 1] : NULL; \
	})

/* Leaves the table empty and usable. */
#define table_free(t) (free((t)->items), map_free(&(t)->by_key), *(t) = (__typeof__(*(t))){0})

#endif

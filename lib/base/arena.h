/* Many small allocations that never move and are released together. All zero is empty. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

struct arena {
	struct arena_block *block;
	size_t used; /* of the newest block */
};

/* Aligned for 64-bit fields and not cleared. NULL when memory runs out. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* Gives back the last `bytes` of the latest allocation. `bytes` must be a multiple of 8. */
static inline void arena_trim(struct arena *arena, size_t bytes)
{
	arena->used -= bytes;
}

/* Copies `length` bytes and adds a NUL. */
char *arena_copy(struct arena *arena, const char *text, size_t length);

/* Moves the allocations of `other` to `arena`, whose next reset releases them. */
void arena_adopt(struct arena *arena, struct arena *other);

/* Releases everything but keeps the largest block, so that steady use allocates nothing. */
void arena_reset(struct arena *arena);

void arena_free(struct arena *arena);

#endif

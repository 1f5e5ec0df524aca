/* An arena allocator: a list of blocks, each half as large again as the block before. */
#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_BLOCK_BYTES 4096

struct arena_block {
	struct arena_block *older;
	size_t size;
	uint64_t data[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
	struct arena_block *block = arena->block;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
		return NULL;
	bytes = (bytes + 7) & ~(size_t)7;
	if (!block || bytes > block->size - arena->used) {
		size_t block_size = block ? block->size + block->size / 2 : FIRST_BLOCK_BYTES;

		if (block_size < bytes)
			block_size = bytes;
		block = malloc(sizeof(*block) + block_size);
		if (!block)
			return NULL;
		block->older = arena->block;
		block->size = block_size;
		arena->block = block;
		arena->used = 0;
	}
	arena->used += bytes;
	return (char *)block->data + arena->used - bytes;
}

char *arena_copy(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1, 1);

	if (copy) {
		memcpy(copy, text, length);
		copy[length] = '\0';
	}
	return copy;
}

void arena_adopt(struct arena *arena, struct arena *other)
{
	struct arena_block **oldest = &arena->block;

	if (!arena->block)
		arena->used = other->used;
	while (*oldest)
		oldest = &(*oldest)->older;
	*oldest = other->block;
	*other = (struct arena){0};
}

static void free_blocks(struct arena_block *block)
{
	while (block) {
		struct arena_block *older = block->older;

		free(block);
		block = older;
	}
}

void arena_reset(struct arena *arena)
{
	if (arena->block) {
		free_blocks(arena->block->older);
		arena->block->older = NULL;
	}
	arena->used = 0;
}

void arena_free(struct arena *arena)
{
	free_blocks(arena->block);
	*arena = (struct arena){0};
}

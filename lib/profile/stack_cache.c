/* A direct-mapped cache of backtraces, which is emptied when its frames run out. */
#include "profile/stack_cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

#define ENTRIES (1U << 15)
#define FRAMES (1U << 19)

struct stack_cache_table {
	struct cache_entry {
		uint32_t key, node;
		uint32_t first, depth; /* in `frames` */
	} entries[ENTRIES];
	size_t used;
	uint64_t frames[FRAMES];
};

/* A collision costs only time, so the hash is a cheap one. */
static size_t slot_of(uint32_t key, const uint64_t *methods, size_t depth)
{
	uint64_t hash = key;

#pragma GCC unroll 4
	for (size_t i = 0; i < depth; i++)
		hash = hash * 5 + methods[i];
	return hash_mix(0, hash) % ENTRIES;
}

uint32_t *stack_cache_find(struct stack_cache *cache, uint32_t key, const uint64_t *methods,
                           size_t depth)
{
	if (!depth || depth > FRAMES ||
	    (!cache->table && !(cache->table = calloc(1, sizeof(*cache->table)))))
		return NULL;

	struct stack_cache_table *table = cache->table;
	struct cache_entry *entry = &table->entries[slot_of(key, methods, depth)];
	size_t bytes = depth * sizeof(*methods);
	if (entry->key == key && entry->depth == depth &&
	    memcmp(&table->frames[entry->first], methods, bytes) == 0)
		return &entry->node;

	if (depth > entry->depth) {
		if (depth > FRAMES - table->used) {
			memset(table->entries, 0, sizeof(table->entries));
			table->used = 0;
		}
		entry->first = (uint32_t)table->used;
		table->used += depth;
	}
	memcpy(&table->frames[entry->first], methods, bytes);
	*entry = (struct cache_entry){key, 0, entry->first, (uint32_t)depth};
	return &entry->node;
}

void stack_cache_free(struct stack_cache *cache)
{
	free(cache->table);
	cache->table = NULL;
}

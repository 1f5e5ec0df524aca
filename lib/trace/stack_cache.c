/* Two direct-mapped tables. The one that keeps frames is emptied when their room runs out. */
#include "trace/stack_cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "wire/kinds.h"

#define ENTRIES (1U << 15)
#define FRAMES (1U << 19)

struct stack_cache_table {
	struct cache_entry {
		uint64_t subject;
		uint32_t root, node;
		uint32_t first, depth; /* in `frames` */
	} entries[ENTRIES];
	size_t used;
	uint64_t frames[FRAMES];
};

/* A collision costs only time, so the hash is a cheap one. */
static size_t slot_of(struct stack_context context, const uint64_t *methods, size_t depth)
{
	uint64_t hash = context.subject + context.root;

#pragma GCC unroll 4
	for (size_t i = 0; i < depth; i++)
		hash = hash * 5 + methods[i];
	return hash_mix(0, hash) % ENTRIES;
}

static uint32_t *find_by_frames(struct stack_cache *cache, struct stack_context context,
                                const uint64_t *methods, size_t depth)
{
	if (!depth || depth > FRAMES ||
	    (!cache->by_frames && !(cache->by_frames = calloc(1, sizeof(*cache->by_frames)))))
		return NULL;

	struct stack_cache_table *table = cache->by_frames;
	struct cache_entry *entry = &table->entries[slot_of(context, methods, depth)];
	size_t bytes = depth * sizeof(*methods);
	if (entry->subject == context.subject && entry->root == context.root &&
	    entry->depth == depth && memcmp(&table->frames[entry->first], methods, bytes) == 0)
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
	*entry = (struct cache_entry){context.subject, context.root, 0, entry->first,
	                              (uint32_t)depth};
	return &entry->node;
}

uint32_t *stack_cache_find_slowly(struct stack_cache *cache, struct stack_context context,
                                  const struct mlpd_event *event)
{
	const struct mlpd_stack *stack = kind_stack(event);
	uint64_t id = event_stack_id(event);

	if (!id)
		return stack ? find_by_frames(cache, context, stack->methods, stack->depth) : NULL;
	if (!cache->by_id &&
	    !(cache->by_id = calloc(1U << STACK_CACHE_ID_BITS, sizeof(*cache->by_id))))
		return NULL;

	struct stack_cache_slot *slot = stack_cache_slot(cache, context, id);
	*slot = (struct stack_cache_slot){id, context.subject, context.root, 0};
	return &slot->node;
}

void stack_cache_free(struct stack_cache *cache)
{
	free(cache->by_id);
	free(cache->by_frames);
	*cache = (struct stack_cache){0};
}

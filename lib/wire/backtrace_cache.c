/* Fills and empties the cache of backtraces: open addressing, with a short linear probe. */
#include "wire/backtrace_cache.h"

#include <stdlib.h>

#include "wire/decode_simd.h"

#define ALL_SLOTS (BACKTRACE_SLOTS + BACKTRACE_PROBES) /* so that a probe need not wrap */
#define MAX_ENTRIES SMALLER_FOR_FUZZING(BACKTRACE_SLOTS / 2, 6)
#define MAX_BYTES (12U << 20)

/* A cache that has had next to no hits at this many entries is not filled further. */
#define TRIAL_ENTRIES 4096

/* After a filling with fewer hits than entries, the cache rests for this many times as long. */
#define REST_FACTOR 31

static void start_again(struct backtrace_cache *cache, struct arena *arena)
{
	if (cache->count)
		memset(cache->slots, 0, ALL_SLOTS * sizeof(void *));
	arena_adopt(arena, &cache->store);
	cache->latest = NULL;
	cache->count = cache->bytes = cache->hits = 0;
}

bool backtrace_cache_prepare(struct backtrace_cache *cache, const struct decoder *decoder,
                             struct arena *arena)
{
	if (!cache->slots && !(cache->slots = calloc(ALL_SLOTS, sizeof(void *))))
		return false;
	if (cache->dialect.address_mask != decoder->dialect.address_mask ||
	    cache->dialect.features != decoder->dialect.features) {
		start_again(cache, arena);
		cache->dialect = decoder->dialect;
	}
	return true;
}

/* Fills in the methods, and the entry's sum. False if one of the numbers is too long. */
static bool decode_frames(const struct decoder *decoder, struct backtrace_key key,
                          const uint8_t *end, uint64_t *methods, size_t depth, uint64_t *sum)
{
	bool chained = dialect_has(&decoder->dialect, HAS_METHOD_BACKTRACES);
	struct method_cursor cursor = {key.deltas, end, key.base};
	size_t done = 0;

	if (chained) {
		methods[0] = key.base;
		done = 1 + simd_methods(decoder, &cursor, methods + 1, depth - 1);
	}
	for (; done < depth; done++) {
		struct leb128 delta = leb128_read(cursor.at, (size_t)(end - cursor.at));
		uint64_t method = cursor.method + leb128_signed(delta);

		if (!delta.length)
			return false;
		cursor.at += delta.length;
		cursor.method = chained ? method : key.base;
		methods[done] = method & decoder->dialect.address_mask;
	}
	*sum = cursor.method - key.base;
	return true;
}

struct cached_backtrace *backtrace_cache_add(struct backtrace_cache *cache,
                                             const struct decoder *decoder,
                                             struct backtrace_key key, size_t depth,
                                             const uint8_t *end, struct arena *arena)
{
	if (cache->count == MAX_ENTRIES || cache->bytes >= MAX_BYTES ||
	    (cache->count == TRIAL_ENTRIES && cache->hits < TRIAL_ENTRIES / 16)) {
		if (cache->hits < cache->count)
			cache->resting = REST_FACTOR * cache->count;
		start_again(cache, arena);
		return NULL;
	}

	size_t entry_bytes = sizeof(struct cached_backtrace) + key.length;
	struct cached_backtrace *entry = arena_alloc(&cache->store, 1, entry_bytes);
	uint64_t *methods = arena_alloc(&cache->store, depth, sizeof(*methods));
	cache->count++;
	cache->bytes += entry_bytes + depth * sizeof(*methods);
	if (!entry || !methods || !decode_frames(decoder, key, end, methods, depth, &entry->sum))
		return NULL;
	entry->id = ++cache->last_id;
	entry->base = key.base;
	entry->methods = methods;
	entry->successor = NULL;
	entry->depth = (uint32_t)depth;
	entry->length = (uint32_t)key.length;
	memcpy(entry->deltas, key.deltas, key.length);

	/* If all the slots of the probe are taken, the last one gives way. */
	struct cached_backtrace **slot = &cache->slots[backtrace_home(key)];
	for (size_t i = 1; i < BACKTRACE_PROBES && *slot; i++)
		slot++;
	return cache->latest = *slot = entry;
}

void backtrace_cache_free(struct backtrace_cache *cache)
{
	free((void *)cache->slots);
	arena_free(&cache->store);
}

/*
 * Knows backtraces by their bytes, so that each is decoded once. From data version 13 a frame is a
 * delta from the frame before it, so after its first frame a backtrace has the same bytes wherever
 * it occurs. In older versions it has the same bytes in all buffers with the same pointer base.
 * The cache has a fixed size. It starts again when it is full, and rests if it did not pay.
 */
#ifndef WIRE_BACKTRACE_CACHE_H
#define WIRE_BACKTRACE_CACHE_H

#include <string.h>

#include "base/arena.h"
#include "base/hash.h"
#include "wire/decode.h"
#include "wire/leb128.h"

#define BACKTRACE_SLOTS (1U << 16)
#define BACKTRACE_PROBES 16

/* A backtrace as a buffer holds it. */
struct backtrace_key {
	uint64_t base;         /* the outermost method, or in older versions the pointer base */
	const uint8_t *deltas; /* whole numbers: those of the other frames, or of all */
	size_t length;         /* of `deltas` */
};

struct cached_backtrace {
	uint64_t id; /* never 0, and never given to another backtrace by this cache */
	uint64_t base;
	uint64_t sum; /* how far the deltas move the cursor's method */
	const uint64_t *methods;
	struct cached_backtrace *successor; /* the one that came next, last time */
	uint32_t depth, length;
	uint8_t deltas[];
};

/* All zero is empty. */
struct backtrace_cache {
	struct cached_backtrace **slots;
	struct cached_backtrace *latest;
	struct arena store;
	struct dialect dialect; /* that the entries were decoded in */
	uint64_t last_id;
	size_t count, bytes, hits; /* since the cache was last empty */
	size_t resting;            /* how many backtraces are to be decoded without the cache */
};

/* Whether the next backtrace is to be decoded without the cache. Counts that backtrace. */
static inline bool backtrace_cache_rests(struct backtrace_cache *cache)
{
	return cache->resting && cache->resting--;
}

/* Whether the cache can be used for the next backtraces of that decoder. */
bool backtrace_cache_prepare(struct backtrace_cache *cache, const struct decoder *decoder,
                             struct arena *arena);

/*
 * Decodes a backtrace of `depth` frames and adds it. `end` is the end of its buffer. Returns NULL
 * if the cache cannot take it, and must then be prepared again. A cache that is full leaves its
 * entries to `arena`, so the methods of an entry last as long as the arena of any call that has
 * returned the entry, provided that arenas are reset in the order of their use.
 */
struct cached_backtrace *backtrace_cache_add(struct backtrace_cache *cache,
                                             const struct decoder *decoder,
                                             struct backtrace_key key, size_t depth,
                                             const uint8_t *end, struct arena *arena);

void backtrace_cache_free(struct backtrace_cache *cache);

#define HASH_CHUNK_BYTES 32

static ALWAYS_INLINE uint64_t backtrace_hash_chunk(uint64_t hash, const uint8_t *chunk)
{
	return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U + leb128_word(chunk) +
	       3 * leb128_word(chunk + 8) + 5 * leb128_word(chunk + 16) +
	       9 * leb128_word(chunk + 24);
}

/* The first slot to probe. A collision costs only time, so the hash is a cheap one. */
static ALWAYS_INLINE size_t backtrace_home(struct backtrace_key key)
{
	uint64_t hash = key.base;

	if (unlikely(key.length < HASH_CHUNK_BYTES)) {
		uint8_t padded[HASH_CHUNK_BYTES] = {0};

		hash = backtrace_hash_chunk(hash, memcpy(padded, key.deltas, key.length));
	} else {
		const uint8_t *last = key.deltas + key.length - HASH_CHUNK_BYTES;

		for (const uint8_t *chunk = key.deltas; chunk < last; chunk += HASH_CHUNK_BYTES)
			hash = backtrace_hash_chunk(hash, chunk);
		hash = backtrace_hash_chunk(hash, last);
	}
	return hash_mix(0, hash) % BACKTRACE_SLOTS;
}

static ALWAYS_INLINE bool backtrace_is(const struct cached_backtrace *entry,
                                       struct backtrace_key key)
{
	return entry->base == key.base && entry->length == key.length &&
	       memcmp(entry->deltas, key.deltas, key.length) == 0;
}

/*
 * Programs repeat themselves, so this tries the backtrace that followed the latest one last time,
 * which needs neither the end of the deltas nor their hash. `key.length` is the most that they can
 * have. NULL if the guess is wrong.
 */
static ALWAYS_INLINE struct cached_backtrace *
backtrace_cache_guess(struct backtrace_cache *cache, struct backtrace_key key, size_t depth)
{
	struct cached_backtrace *entry = cache->latest ? cache->latest->successor : NULL;

	if (!entry || entry->depth != depth || entry->length > key.length)
		return NULL;
	key.length = entry->length;
	if (!backtrace_is(entry, key))
		return NULL;
	cache->hits++;
	__builtin_prefetch(entry->successor);
	return cache->latest = entry;
}

/* NULL if the backtrace is not in the cache, which must have been prepared. */
static ALWAYS_INLINE struct cached_backtrace *backtrace_cache_find(struct backtrace_cache *cache,
                                                                   struct backtrace_key key)
{
	struct cached_backtrace **slot = &cache->slots[backtrace_home(key)];

	for (size_t i = 0; i < BACKTRACE_PROBES && slot[i]; i++) {
		if (backtrace_is(slot[i], key)) {
			cache->hits++;
			if (cache->latest)
				cache->latest->successor = slot[i];
			return cache->latest = slot[i];
		}
	}
	return NULL;
}

#endif

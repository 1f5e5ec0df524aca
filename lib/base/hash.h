/* The hash function of every hash table. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdint.h>
#include <string.h>

/*
 * Tables pass the address of their slots as the first seed, so that a file cannot choose ids that
 * collide. No output depends on the order of a table.
 */
static inline uint64_t hash_mix(uint64_t seed, uint64_t value)
{
	uint64_t hash = (seed ^ value) * 0x9e3779b97f4a7c15U;

	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
	return hash ^ hash >> 32;
}

static inline uint64_t hash_bytes(uint64_t seed, const char *bytes, size_t length)
{
	uint64_t hash = hash_mix(seed, length);
	uint64_t word;

	for (; length >= sizeof(word); bytes += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = hash_mix(hash, word);
	}
	word = 0;
	memcpy(&word, bytes, length);
	return hash_mix(hash, word);
}

#endif

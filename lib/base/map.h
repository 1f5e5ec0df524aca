/* A hash table from 64-bit keys to values other than 0. All zero is empty. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map {
	struct map_slot *slots;
	size_t count, capacity;
};

/* 0 if the key is not there. */
uint64_t map_get(const struct map *map, uint64_t key);

/* False when memory runs out; replacing a value always works. */
bool map_set(struct map *map, uint64_t key, uint64_t value);

void map_remove(struct map *map, uint64_t key);

void map_free(struct map *map);

#endif

/* A hash table with open addressing and linear probing. */
#include "base/map.h"

#include <stdlib.h>

#include "base/hash.h"

struct map_slot {
	uint64_t key, value;
};

static struct map_slot *find(const struct map *map, uint64_t key)
{
	for (uint64_t i = hash_mix((uintptr_t)map->slots, key);; i++) {
		struct map_slot *slot = &map->slots[i & (map->capacity - 1)];

		if (!slot->value || slot->key == key)
			return slot;
	}
}

static bool grow(struct map *map)
{
	struct map grown = {.count = map->count,
	                    .capacity = map->capacity ? map->capacity * 2 : 16};

	grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
	if (!grown.slots)
		return false;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			*find(&grown, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = grown;
	return true;
}

uint64_t map_get(const struct map *map, uint64_t key)
{
	return map->count ? find(map, key)->value : 0;
}

bool map_set(struct map *map, uint64_t key, uint64_t value)
{
	if (!map_get(map, key)) {
		if (map->count >= map->capacity / 2 && !grow(map))
			return false;
		map->count++;
	}
	*find(map, key) = (struct map_slot){key, value};
	return true;
}

/* Later entries move back into the gap where they may, so that no search ends early. */
void map_remove(struct map *map, uint64_t key)
{
	if (!map_get(map, key))
		return;

	size_t mask = map->capacity - 1, gap = (size_t)(find(map, key) - map->slots);
	for (size_t i = (gap + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		size_t home = (size_t)hash_mix((uintptr_t)map->slots, map->slots[i].key);

		if (((i - home) & mask) >= ((i - gap) & mask)) {
			map->slots[gap] = map->slots[i];
			gap = i;
		}
	}
	map->slots[gap].value = 0;
	map->count--;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){0};
}

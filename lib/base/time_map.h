/* Maps an id and a time to a value. Entries may arrive in any order. All zero is empty. */
#ifndef BASE_TIME_MAP_H
#define BASE_TIME_MAP_H

#include "base/table.h"

struct time_map_entry {
	uint64_t time_ns, value;
	size_t order; /* of arrival, which breaks ties in time */
};

struct time_map_entries {
	VEC(struct time_map_entry) all;
	bool unsorted;
};

struct time_map {
	TABLE(struct time_map_entries) lists; /* by id */
	bool varies; /* some id has had two values, so the time of a lookup matters */
};

/* False when memory runs out. */
bool time_map_add(struct time_map *map, uint64_t id, uint64_t time_ns, uint64_t value);

/* An id's entries in time order, valid until the next time_map_add; NULL if there are none. */
const struct time_map_entries *time_map_of(struct time_map *map, uint64_t id);

/* The latest entry at or before `time_ns`, else the earliest; NULL if there are none. */
const struct time_map_entry *time_map_at(struct time_map *map, uint64_t id, uint64_t time_ns);

/* Narrows [first_ns, last_ns] to where time_map_at gives the same entry as for `time_ns`. */
void time_map_span(struct time_map *map, uint64_t id, uint64_t time_ns, uint64_t *first_ns,
                   uint64_t *last_ns);

void time_map_free(struct time_map *map);

#endif

/* Address ranges that may overlap, and the search for those that hold an address. */
#ifndef BASE_RANGES_H
#define BASE_RANGES_H

#include <stdint.h>

#include "base/vec.h"

#define MAX_OVERLAP 64

struct range {
	uint64_t start, size;
	uint64_t time_ns;
	uint64_t value;
	const char *name;
	size_t order;   /* of arrival */
	uint64_t reach; /* the last address of this and some ranges before it: see before_span */
};

/* All zero is empty. */
struct ranges {
	VEC(struct range) all;
	bool unsorted;
};

/* Takes the first five fields, and ignores an empty range. False when memory runs out. */
bool ranges_add(struct ranges *ranges, struct range range);

/* Of the ranges that hold the address, the one that starts last; NULL if there is none. */
const struct range *ranges_find(struct ranges *ranges, uint64_t address);

struct overlap {
	const struct range *items[MAX_OVERLAP];
	size_t count;
};

/*
 * The ranges that hold the address, from the one that starts last. So that no file can make this
 * slow, it stops at MAX_OVERLAP, and of many with one start takes those from around that time.
 */
void ranges_gather(struct ranges *ranges, uint64_t address, uint64_t time_ns,
                   struct overlap *overlap);

/* The latest at or before that time, else the earliest, else NULL: code memory is reused. */
const struct range *ranges_pick(const struct overlap *overlap, uint64_t time_ns);

/* How far the address is from the nearest range; UINT64_MAX if there are none. */
uint64_t ranges_distance(struct ranges *ranges, uint64_t address);

void ranges_free(struct ranges *ranges);

#endif

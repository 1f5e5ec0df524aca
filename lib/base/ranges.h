/* Finds the address ranges, which may overlap, that hold an address. */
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
	uint64_t reach; /* the highest address in this range's span: see before_span */
};

/* All zero is empty. */
struct ranges {
	VEC(struct range) all;
	bool unsorted;
};

/* Ignores an empty range, and sets `order` and `reach` itself. False when memory runs out. */
bool ranges_add(struct ranges *ranges, struct range range);

/* Of the ranges that hold the address, the one that starts last; NULL if there is none. */
const struct range *ranges_find(struct ranges *ranges, uint64_t address);

struct overlap {
	const struct range *items[MAX_OVERLAP];
	size_t count;
};

/*
 * Collects the ranges that hold the address, the highest start first. So that no file can make the
 * search slow, it stops at MAX_OVERLAP, and of many ranges with one start it collects only the few
 * around `time_ns`.
 */
void ranges_gather(struct ranges *ranges, uint64_t address, uint64_t time_ns,
                   struct overlap *overlap);

/* Code memory is reused: picks the latest range up to `time_ns`, else the earliest, or NULL. */
const struct range *ranges_pick(const struct overlap *overlap, uint64_t time_ns);

/* How far the address is from the nearest range; UINT64_MAX if there are none. */
uint64_t ranges_distance(struct ranges *ranges, uint64_t address);

void ranges_free(struct ranges *ranges);

#endif

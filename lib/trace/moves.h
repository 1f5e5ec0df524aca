/* The collector's moves within one pause. All zero is empty; free(all.items) releases a list. */
#ifndef TRACE_MOVES_H
#define TRACE_MOVES_H

#include "base/map.h"
#include "base/vec.h"
#include "mlpd.h"

struct moves {
	VEC(struct mlpd_move) all;
};

/* False when memory runs out, here and below. */
bool moves_add(struct moves *moves, const struct mlpd_move *items, size_t count);

/* Maps each address to its object's last (or first) address. A pause can move an object twice. */
bool moves_link(struct map *ends, const struct moves *moves, bool forward);

static inline uint64_t moves_follow(const struct map *ends, uint64_t object)
{
	uint64_t end = map_get(ends, object);

	return end ? end - 1 : object;
}

#endif

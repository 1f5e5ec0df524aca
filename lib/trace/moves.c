/* Stores the collector's moves, and maps addresses across them. */
#include "trace/moves.h"

#include <string.h>

bool moves_add(struct moves *moves, const struct mlpd_move *items, size_t count)
{
	if (!count)
		return true;
	if (!vec_reserve(&moves->all, moves->all.count + count))
		return false;
	memcpy(moves->all.items + moves->all.count, items, count * sizeof(*items));
	moves->all.count += count;
	return true;
}

bool moves_link(struct map *ends, const struct moves *moves, bool forward)
{
	for (size_t i = 0, count = moves->all.count; i < count; i++) {
		const struct mlpd_move *move = &moves->all.items[forward ? count - 1 - i : i];
		uint64_t near = forward ? move->from : move->to;
		uint64_t far = forward ? move->to : move->from;

		if (!map_set(ends, near, moves_follow(ends, far) + 1))
			return false;
	}
	return true;
}

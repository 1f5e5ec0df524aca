/*
 * The dominator tree. A node dominates another if every way from the top to that one leads through
 * it; what it retains is itself and all that it dominates, which would be freed with it.
 */
#ifndef HEAP_DOMINATORS_H
#define HEAP_DOMINATORS_H

#include "heap/graph.h"

/* The arrays go by place, in an order that has the top first and each node after its dominator. */
struct dominators {
	uint32_t count; /* of the nodes that the top reaches */
	uint32_t *nodes;
	uint32_t *parents; /* the place of the nearest dominator; the top has its own */
	uint64_t *retained;
};

/* Takes time of the order of edges * log(nodes) at worst. Call dominators_free in any case. */
int dominators_find(struct dominators *dominators, const struct graph *graph, uint32_t top,
                    struct mlpd_error *error);

void dominators_free(struct dominators *dominators);

#endif

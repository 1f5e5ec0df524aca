/*
 * The dominator tree. Node A dominates node B if every path from the top to B leads through A. A
 * node retains itself and all nodes that it dominates, which would be freed with it.
 */
#ifndef HEAP_DOMINATORS_H
#define HEAP_DOMINATORS_H

#include "heap/graph.h"

/* The arrays are indexed by vertex: the top comes first, and each node after its dominator. */
struct dominators {
	uint32_t count; /* of the nodes that the top reaches */
	uint32_t *nodes;
	uint32_t *parents; /* the vertex of the immediate dominator; the top is its own parent */
	uint64_t *retained;
};

/* Takes time of the order of edges * log(nodes) at worst. Call dominators_free in any case. */
int dominators_find(struct dominators *dominators, const struct graph *graph, uint32_t top,
                    struct mlpd_error *error);

void dominators_free(struct dominators *dominators);

#endif

/*
 * A snapshot in which every object has a holder. After the objects, its graph has a node for all
 * the roots of one name, by rank, and last a top node that leads to each of those.
 */
#ifndef HEAP_HEAP_H
#define HEAP_HEAP_H

#include "heap/roots.h"

/* All zero is empty. */
struct heap {
	struct graph graph;
	uint32_t rank_ends[RANK_COUNT]; /* the node after the last holder of each rank */
	uint32_t top;
	uint8_t *rooted; /* by object: whether a recorded root reaches it */
	uint64_t unrooted_objects, unrooted_bytes;
};

/*
 * Completes a graph that is linked and labelled. A weak root holds only what no other reaches.
 * What none reaches is alive all the same: a holder of RANK_NONE leads to as few objects as reach
 * it all.
 */
int heap_attach(struct heap *heap, struct roots *roots, struct labels *labels,
                struct process *process, struct mlpd_error *error);

void heap_free(struct heap *heap);

#endif

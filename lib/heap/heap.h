/*
 * A snapshot in which every object is reachable from a top node. After the objects, the graph has a
 * holder node for all the roots of each name, in order of rank, and last the top node, which leads
 * to each holder.
 */
#ifndef HEAP_HEAP_H
#define HEAP_HEAP_H

#include "heap/roots.h"

/* All zero is empty. */
struct heap {
	struct graph graph;
	uint32_t rank_ends[RANK_COUNT]; /* the node after the last holder of each rank */
	uint32_t top;
	uint8_t *rooted; /* by object: whether a recorded root reaches the object */
	uint64_t unrooted_objects, unrooted_bytes;
};

/*
 * Completes a graph that is linked and labelled. A weak root holds only objects that no other root
 * reaches. Objects that no root reaches are alive all the same, so a holder of RANK_NONE leads to
 * the fewest objects from which all of them can be reached.
 */
int heap_attach(struct heap *heap, struct roots *roots, struct labels *labels,
                struct process *process, struct mlpd_error *error);

void heap_free(struct heap *heap);

#endif

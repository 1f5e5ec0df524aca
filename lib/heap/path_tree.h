/*
 * Ways through the heap, told by their classes alone, so that like ways become one. A way that
 * repeats its last steps, as along a linked list, comes back to where it was.
 */
#ifndef HEAP_PATH_TREE_H
#define HEAP_PATH_TREE_H

#include "trace/calltree.h"
#include "trace/labels.h"

#define CHAINS_MAX_LOOP 8

/* A longer way keeps its first steps, then one that stands for the gap, then its last. */
#define CHAINS_MAX_DEPTH 128

struct chain {
	uint32_t depth;
	uint32_t loop; /* how many steps, ending with this one, some way has repeated; or 0 */
};

struct chains {
	struct calltree tree;  /* of labels. Its weights are the caller's */
	VEC(struct chain) all; /* by node */
	struct map steps;      /* the answers so far */
	uint32_t gap_label;
};

/* False when memory runs out. Call chains_free in any case. */
bool chains_init(struct chains *chains, struct labels *labels);

/* Where one more step leads; the first is from CALLTREE_ROOT. 0 when memory runs out. */
uint32_t chains_step(struct chains *chains, uint32_t from, uint32_t label);

/* Gives the nodes of a way, first step first, and returns how many. */
size_t chains_list(const struct chains *chains, uint32_t node,
                   uint32_t steps[static CHAINS_MAX_DEPTH]);

void chains_free(struct chains *chains);

#endif

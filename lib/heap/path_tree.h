/*
 * Ways through the heap, told by their classes alone, so that like ways become one. A way that
 * repeats its last steps, as along a linked list, comes back to where it was.
 */
#ifndef HEAP_PATH_TREE_H
#define HEAP_PATH_TREE_H

#include "trace/calltree.h"
#include "trace/labels.h"

#define PATH_TREE_MAX_LOOP 8

/* A longer way keeps its first steps, then one that stands for the gap, then its last. */
#define PATH_TREE_MAX_DEPTH 128

struct path_node {
	uint32_t depth;
	uint32_t loop; /* how many steps, ending with this one, some way has repeated; or 0 */
};

struct path_tree {
	struct calltree tree;      /* of labels. Its weights are the caller's */
	VEC(struct path_node) all; /* by node */
	struct map steps;          /* the answers so far */
	uint32_t gap_label;
};

/* False when memory runs out. Call path_tree_free in any case. */
bool path_tree_init(struct path_tree *tree, struct labels *labels);

/* Where one more step leads; the first is from CALLTREE_ROOT. 0 when memory runs out. */
uint32_t path_tree_step(struct path_tree *tree, uint32_t from, uint32_t label);

/* Gives the nodes of a way, first step first, and returns how many. */
size_t path_tree_list(const struct path_tree *tree, uint32_t node,
                      uint32_t steps[static PATH_TREE_MAX_DEPTH]);

void path_tree_free(struct path_tree *tree);

#endif

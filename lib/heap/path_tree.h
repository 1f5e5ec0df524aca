/*
 * Retention paths, merged by their sequence of classes and fields. A path that repeats its last
 * classes, as along a linked list, returns to the same node.
 */
#ifndef HEAP_PATH_TREE_H
#define HEAP_PATH_TREE_H

#include "heap/field_names.h"
#include "trace/calltree.h"
#include "trace/labels.h"

#define PATH_TREE_MAX_LOOP 8

/* A longer path keeps its first steps, then a step that stands for the gap, then its last step. */
#define PATH_TREE_MAX_DEPTH 128

struct path_step {
	uint32_t label;    /* of the class */
	name_label field;  /* that leads here from the step before */
	name_label method; /* that a delegate calls */
};

struct path_node {
	struct path_step step;
	uint32_t depth;
	uint32_t loop; /* how many steps, ending with this step, some path has repeated; or 0 */
};

struct path_tree {
	struct calltree tree; /* of labels, if no step has names; the caller sets the weights */
	VEC(struct path_node) all; /* by node */
	struct map steps;          /* caches the results of path_tree_step */
	struct intern named;       /* numbers the steps that have names */
	uint32_t gap_label;
};

/* False when memory runs out. Call path_tree_free in any case. */
bool path_tree_init(struct path_tree *tree, struct labels *labels);

/* Returns the node one step on; a path starts at CALLTREE_ROOT. 0 when memory runs out. */
uint32_t path_tree_step(struct path_tree *tree, uint32_t from, struct path_step step);

/* Lists the nodes of the path to `node`, first step first, and returns how many. */
size_t path_tree_list(const struct path_tree *tree, uint32_t node,
                      uint32_t steps[static PATH_TREE_MAX_DEPTH]);

void path_tree_free(struct path_tree *tree);

#endif

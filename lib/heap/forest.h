/*
 * Tarjan's link-eval forest, with balanced trees and path compression, as in Lengauer and Tarjan's
 * "A Fast Algorithm for Finding Dominators in a Flowgraph". It finds the least label on the path
 * from a vertex to its root. Balance keeps the steps few, even where that path is very long.
 *
 * Each tree is stored as a chain of subtrees, whose labels never rise along the chain. In the
 * fields 0 stands for none, so the trees below vertex 0 stay apart. That changes no path's labels.
 */
#ifndef HEAP_FOREST_H
#define HEAP_FOREST_H

#include <stdint.h>

#include "base/compiler.h"

/* All zero is a vertex that is a tree of its own. */
struct forest_vertex {
	uint32_t ancestor; /* in its subtree; 0 for the subtree's root */
	uint32_t label;    /* the least on the path up to the ancestor, without the ancestor's */

	/* These are for the root of a subtree. */
	uint32_t next;        /* the root of the next subtree in the chain */
	uint32_t descendants; /* the other vertices, in this subtree and the later ones */
};

static inline uint64_t forest_size(const struct forest_vertex *forest, uint32_t root)
{
	return root ? (uint64_t)forest[root].descendants + 1 : 0;
}

/* Merges the leading subtrees of a tree until its root's label holds for them. Returns the first.
 */
static inline uint32_t forest_lower_labels(struct forest_vertex *forest, uint32_t root)
{
	uint32_t label = forest[root].label;

	for (uint32_t next; label < forest[next = forest[root].next].label;) {
		if (forest_size(forest, root) + forest_size(forest, forest[next].next) >=
		    2 * forest_size(forest, next)) {
			forest[next].ancestor = root;
			forest[root].next = forest[next].next;
		} else {
			forest[next].descendants = forest[root].descendants;
			root = forest[root].ancestor = next;
		}
	}
	forest[root].label = label;
	return root;
}

/*
 * Hangs the tree of `child` below `parent`. Both must be roots. The label is the child's, and must
 * be at most `parent`.
 */
static inline void forest_link(struct forest_vertex *forest, uint32_t parent, uint32_t child,
                               uint32_t label)
{
	uint32_t size = forest[child].descendants + 1;

	forest[child].label = label;

	uint32_t smaller = forest_lower_labels(forest, child);
	if (!parent)
		return;
	if (forest_size(forest, parent) < size) {
		uint32_t larger = smaller;

		smaller = forest[parent].next;
		forest[parent].next = larger;
	}
	forest[parent].descendants += size;
	forest[parent].label = parent;
	for (; smaller; smaller = forest[smaller].next)
		forest[smaller].ancestor = parent;
}

/* The least label on the path from a linked vertex to its root. Halves the path on the way. */
static inline uint32_t forest_eval(struct forest_vertex *forest, uint32_t vertex)
{
	uint32_t least = UINT32_MAX;

	for (; vertex; vertex = forest[vertex].ancestor) {
		struct forest_vertex *at = &forest[vertex];
		const struct forest_vertex *above = &forest[at->ancestor];

		if (above->ancestor) {
			at->label = MIN(at->label, above->label);
			at->ancestor = above->ancestor;
		}
		least = MIN(least, at->label);
	}
	return least;
}

#endif

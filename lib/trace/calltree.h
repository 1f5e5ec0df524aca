/* Interned stacks: each distinct one is a node, and its number is higher than its parent's. */
#ifndef TRACE_CALLTREE_H
#define TRACE_CALLTREE_H

#include <stdint.h>

#include "base/vec.h"

#define CALLTREE_ROOT 0
#define CALLTREE_BITS 29
#define CALLTREE_MAX ((1U << CALLTREE_BITS) - 1)

/* What a node's `frame` holds. A finished tree has only labels. */
enum node_kind {
	NODE_LABEL,
	NODE_PROCESS, /* its number in a survey; the ids below it are that process's */
	NODE_METHOD,
	NODE_CLASS,
	NODE_VTABLE
};

struct node {
	uint64_t frame;
	uint32_t parent;
	uint32_t kind : 3;
	uint32_t successor : CALLTREE_BITS; /* what was looked up after this node, last time */
	uint64_t count, amount;             /* of this very stack, without its children */
};

struct calltree {
	VEC(struct node) nodes;
	uint32_t *slots; /* node numbers, hashed; 0 is a free slot */
	size_t mask;
	uint32_t recent; /* the latest answer */
};

/* Makes the root. False when memory runs out. */
bool calltree_init(struct calltree *tree);

uint32_t calltree_look_up(struct calltree *tree, uint32_t parent, enum node_kind kind,
                          uint64_t frame);

static inline bool node_is(const struct node *node, uint32_t parent, enum node_kind kind,
                           uint64_t frame)
{
	return node->frame == frame && node->parent == parent && node->kind == kind;
}

/*
 * Finds or adds a child. Returns 0 when memory runs out. Programs repeat themselves, so the answer
 * is mostly the one that followed the latest answer before, and then nothing is hashed.
 */
static inline uint32_t calltree_child(struct calltree *tree, uint32_t parent, enum node_kind kind,
                                      uint64_t frame)
{
	uint32_t guess = tree->nodes.items[tree->recent].successor;

	if (!guess || !node_is(&tree->nodes.items[guess], parent, kind, frame))
		guess = calltree_look_up(tree, parent, kind, frame);
	return tree->recent = guess;
}

/* Keeps the first `count` nodes. The others stay in memory until new ones take their place. */
void calltree_truncate(struct calltree *tree, size_t count);

void calltree_free(struct calltree *tree);

#endif

/* Interned stacks: each distinct one is a node, and its number is higher than its parent's. */
#ifndef TRACE_CALLTREE_H
#define TRACE_CALLTREE_H

#include "base/hash.h"
#include "base/vec.h"

#define CALLTREE_ROOT 0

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
	uint32_t kind;
	uint64_t count, amount; /* of this very stack, without its children */
};

struct calltree {
	VEC(struct node) nodes;
	uint32_t *slots; /* node numbers, hashed; 0 is a free slot */
	size_t mask;
};

/* Makes the root. False when memory runs out. */
bool calltree_init(struct calltree *tree);

uint32_t calltree_add(struct calltree *tree, uint32_t parent, enum node_kind kind, uint64_t frame);

static inline uint32_t *calltree_slot(const struct calltree *tree, uint32_t parent, uint32_t kind,
                                      uint64_t frame)
{
	for (uint64_t i = hash_mix((uintptr_t)tree->slots + ((uint64_t)parent << 32), frame);;
	     i++) {
		uint32_t *slot = &tree->slots[i & tree->mask];
		const struct node *node = &tree->nodes.items[*slot];

		if (!*slot ||
		    (node->frame == frame && node->parent == parent && node->kind == kind))
			return slot;
	}
}

/* Finds or adds a child. Returns 0 when memory runs out. */
static inline uint32_t calltree_child(struct calltree *tree, uint32_t parent, enum node_kind kind,
                                      uint64_t frame)
{
	uint32_t known = *calltree_slot(tree, parent, kind, frame);

	return known ? known : calltree_add(tree, parent, kind, frame);
}

/* Keeps the first `count` nodes. The others stay in memory until new ones take their place. */
void calltree_truncate(struct calltree *tree, size_t count);

void calltree_free(struct calltree *tree);

#endif

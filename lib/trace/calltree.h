/* Interned stacks: each distinct one is a node, and its number is higher than its parent's. */
#ifndef TRACE_CALLTREE_H
#define TRACE_CALLTREE_H

#include <stdint.h>

#include "base/compiler.h"
#include "base/vec.h"

#define CALLTREE_ROOT 0
#define CALLTREE_BITS 29
#define CALLTREE_MAX ((1U << CALLTREE_BITS) - 1)

/* What a node's `frame` holds. A finished tree has only labels. */
enum node_kind {
	NODE_LABEL,
	NODE_PROCESS, /* its number in a survey; the ids below it are that process's */
	NODE_THREAD,  /* an index into a weigher's holders */
	NODE_METHOD,
	NODE_CLASS,
	NODE_VTABLE
};

struct node {
	uint64_t frame;
	uint32_t parent;
	uint32_t kind : 3;
	uint32_t successor : CALLTREE_BITS; /* see calltree_follow */
	uint64_t count, amount;             /* of this very stack, without its children */
};

struct calltree {
	VEC(struct node) nodes;
	uint32_t *slots; /* node numbers, hashed; 0 is a free slot */
	unsigned shift;  /* there are 2 ^ (64 - shift) */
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

/* Where the search for a node begins. Seeded as hash.h tells, but shorter than the hash there. */
static inline size_t calltree_home(const struct calltree *tree, uint32_t parent, uint64_t frame)
{
	return (size_t)(((frame ^ (uintptr_t)tree->slots) * 0x9e3779b97f4a7c15U + parent) *
	                        0xd6e8feb86659fd93U >>
	                tree->shift);
}

/* The child if it is at its home, as those in frequent use mostly are. Else 0. */
static inline uint32_t calltree_glance(const struct calltree *tree, uint32_t parent,
                                       enum node_kind kind, uint64_t frame)
{
	uint32_t node = tree->slots[calltree_home(tree, parent, frame)];

	return unlikely(!node_is(&tree->nodes.items[node], parent, kind, frame)) ? 0 : node;
}

/*
 * As calltree_glance, for a tree of calls, which outgrows the processor's caches. Programs repeat
 * themselves, so the answer is mostly the one that followed the `previous` answer last time.
 */
static inline uint32_t calltree_follow(const struct calltree *tree, uint32_t previous,
                                       uint32_t parent, uint64_t method)
{
	uint32_t node = tree->nodes.items[previous].successor;

	if (unlikely(!node_is(&tree->nodes.items[node], parent, NODE_METHOD, method))) {
		node = calltree_glance(tree, parent, NODE_METHOD, method);
		tree->nodes.items[previous].successor = node & CALLTREE_MAX;
	}
	return node;
}

/* Finds or adds a child. Returns 0 when memory runs out. */
static inline uint32_t calltree_child(struct calltree *tree, uint32_t parent, enum node_kind kind,
                                      uint64_t frame)
{
	uint32_t node = calltree_glance(tree, parent, kind, frame);

	return unlikely(!node) ? calltree_look_up(tree, parent, kind, frame) : node;
}

/* Keeps the first `count` nodes. The others stay in memory until new ones take their place. */
void calltree_truncate(struct calltree *tree, size_t count);

void calltree_free(struct calltree *tree);

#endif

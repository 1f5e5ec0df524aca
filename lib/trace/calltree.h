/* A tree of interned stacks: each distinct stack is a node, numbered higher than its parent. */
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
	NODE_PROCESS, /* a process's number in the trace index; it owns the ids below it */
	NODE_THREAD,  /* an index into the aggregator's thread_roots */
	NODE_METHOD,
	NODE_CLASS,
	NODE_VTABLE
};
_Static_assert(NODE_VTABLE < 8, "a node's kind has three bits");

struct node {
	uint64_t frame;
	uint32_t parent;
	uint32_t kind : 3;
	uint32_t successor : CALLTREE_BITS; /* see calltree_follow */
	uint64_t count, amount;             /* of exactly this stack, without its children */
};

struct calltree {
	VEC(struct node) nodes;
	uint32_t *slots; /* node numbers, hashed; 0 is a free slot */
	unsigned shift;  /* the table has 2 ^ (64 - shift) slots */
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

/* The first slot to probe for a node. Seeded like the hash of hash.h, but cheaper. */
static inline size_t calltree_home(const struct calltree *tree, uint32_t parent, uint64_t frame)
{
	return (size_t)(((frame ^ (uintptr_t)tree->slots) * 0x9e3779b97f4a7c15U + parent) *
	                        0xd6e8feb86659fd93U >>
	                tree->shift);
}

/* Returns the child if it is in its home slot, as frequently used nodes mostly are, or else 0. */
static inline uint32_t calltree_glance(const struct calltree *tree, uint32_t parent,
                                       enum node_kind kind, uint64_t frame)
{
	uint32_t node = tree->slots[calltree_home(tree, parent, frame)];

	return unlikely(!node_is(&tree->nodes.items[node], parent, kind, frame)) ? 0 : node;
}

/*
 * As calltree_glance, for a tree of calls, which outgrows the processor's caches. Programs repeat
 * themselves, so first try the node that followed the `previous` node last time.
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

/* Keeps the first `count` nodes. Dropped nodes stay readable until new nodes overwrite them. */
void calltree_truncate(struct calltree *tree, size_t count);

void calltree_free(struct calltree *tree);

#endif

#include "trace/calltree.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

#define FIRST_SLOTS 1024

static uint32_t *find_slot(const struct calltree *tree, uint32_t parent, enum node_kind kind,
                           uint64_t frame)
{
	for (uint64_t i = hash_mix((uintptr_t)tree->slots + ((uint64_t)parent << 32), frame);;
	     i++) {
		uint32_t *slot = &tree->slots[i & tree->mask];

		if (!*slot || node_is(&tree->nodes.items[*slot], parent, kind, frame))
			return slot;
	}
}

static void rehash(struct calltree *tree)
{
	memset(tree->slots, 0, (tree->mask + 1) * sizeof(*tree->slots));
	for (uint32_t i = 1; i < tree->nodes.count; i++) {
		const struct node *node = &tree->nodes.items[i];

		*find_slot(tree, node->parent, node->kind, node->frame) = i;
	}
}

static bool resize(struct calltree *tree, size_t capacity)
{
	uint32_t *slots = reallocarray(tree->slots, capacity, sizeof(*slots));

	if (!slots)
		return false;
	tree->slots = slots;
	tree->mask = capacity - 1;
	rehash(tree);
	return true;
}

bool calltree_init(struct calltree *tree)
{
	*tree = (struct calltree){0};
	return vec_push(&tree->nodes, (struct node){0}) && resize(tree, FIRST_SLOTS);
}

static uint32_t add(struct calltree *tree, uint32_t parent, enum node_kind kind, uint64_t frame)
{
	struct node node = {.frame = frame, .parent = parent, .kind = kind & 7U};
	size_t number = tree->nodes.count;

	if (number > CALLTREE_MAX ||
	    (number > tree->mask / 2 && !resize(tree, (tree->mask + 1) * 2)) ||
	    !vec_push(&tree->nodes, node))
		return 0;
	return *find_slot(tree, parent, kind, frame) = (uint32_t)number;
}

uint32_t calltree_look_up(struct calltree *tree, uint32_t parent, enum node_kind kind,
                          uint64_t frame)
{
	uint32_t node = *find_slot(tree, parent, kind, frame);

	if (!node)
		node = add(tree, parent, kind, frame);
	tree->nodes.items[tree->recent].successor = node & CALLTREE_MAX;
	return node;
}

void calltree_truncate(struct calltree *tree, size_t count)
{
	tree->nodes.count = count;
	tree->recent = CALLTREE_ROOT;
	vec_each(node, &tree->nodes)
		node->successor = 0;
	rehash(tree);
}

void calltree_free(struct calltree *tree)
{
	free(tree->nodes.items);
	free(tree->slots);
	*tree = (struct calltree){0};
}

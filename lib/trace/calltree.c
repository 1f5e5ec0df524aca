#include "trace/calltree.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SLOTS 1024

static void rehash(struct calltree *tree)
{
	memset(tree->slots, 0, (tree->mask + 1) * sizeof(*tree->slots));
	for (uint32_t i = 1; i < tree->nodes.count; i++) {
		const struct node *node = &tree->nodes.items[i];

		*calltree_slot(tree, node->parent, node->kind, node->frame) = i;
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

uint32_t calltree_add(struct calltree *tree, uint32_t parent, enum node_kind kind, uint64_t frame)
{
	struct node node = {frame, parent, kind, 0, 0};
	size_t number = tree->nodes.count;

	if (number >= INT32_MAX ||
	    (number > tree->mask / 2 && !resize(tree, (tree->mask + 1) * 2)) ||
	    !vec_push(&tree->nodes, node))
		return 0;
	return *calltree_slot(tree, parent, kind, frame) = (uint32_t)number;
}

void calltree_truncate(struct calltree *tree, size_t count)
{
	tree->nodes.count = count;
	rehash(tree);
}

void calltree_free(struct calltree *tree)
{
	free(tree->nodes.items);
	free(tree->slots);
	*tree = (struct calltree){0};
}

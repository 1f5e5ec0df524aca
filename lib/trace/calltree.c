/* The hash table behind a call tree: open addressing with linear probing. */
#include "trace/calltree.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SHIFT (64 - 10)

static size_t mask_of(unsigned shift)
{
	return (size_t)(UINT64_MAX >> shift);
}

static uint32_t *find_slot(const struct calltree *tree, uint32_t parent, enum node_kind kind,
                           uint64_t frame)
{
	for (size_t i = calltree_home(tree, parent, frame);; i++) {
		uint32_t *slot = &tree->slots[i & mask_of(tree->shift)];

		if (!*slot || node_is(&tree->nodes.items[*slot], parent, kind, frame))
			return slot;
	}
}

static void rehash(struct calltree *tree)
{
	memset(tree->slots, 0, (mask_of(tree->shift) + 1) * sizeof(*tree->slots));
	for (uint32_t i = 1; i < tree->nodes.count; i++) {
		const struct node *node = &tree->nodes.items[i];

		*find_slot(tree, node->parent, node->kind, node->frame) = i;
	}
}

static bool resize(struct calltree *tree, unsigned shift)
{
	uint32_t *slots = reallocarray(tree->slots, mask_of(shift) + 1, sizeof(*slots));

	if (!slots)
		return false;
	tree->slots = slots;
	tree->shift = shift;
	rehash(tree);
	return true;
}

bool calltree_init(struct calltree *tree)
{
	*tree = (struct calltree){0};
	return vec_push(&tree->nodes, (struct node){0}) && resize(tree, FIRST_SHIFT);
}

static uint32_t add(struct calltree *tree, uint32_t parent, enum node_kind kind, uint64_t frame)
{
	struct node node = {.frame = frame, .parent = parent, .kind = kind & 7U};
	size_t number = tree->nodes.count;

	if (number > CALLTREE_MAX ||
	    (number > mask_of(tree->shift) / 2 && !resize(tree, tree->shift - 1)) ||
	    !vec_push(&tree->nodes, node))
		return 0;
	return *find_slot(tree, parent, kind, frame) = (uint32_t)number;
}

uint32_t calltree_look_up(struct calltree *tree, uint32_t parent, enum node_kind kind,
                          uint64_t frame)
{
	uint32_t *slot = find_slot(tree, parent, kind, frame), node = *slot;

	if (!node)
		return add(tree, parent, kind, frame);

	/* Programs repeat themselves, so swap the node into its home slot. */
	uint32_t *home = &tree->slots[calltree_home(tree, parent, frame)];
	*slot = *home;
	return *home = node;
}

void calltree_truncate(struct calltree *tree, size_t count)
{
	tree->nodes.count = count;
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

/* Merges retention paths into a tree, folding loops and shortening very long paths. */
#include "heap/path_tree.h"

#include <stdlib.h>

#define GAP_LABEL "[more steps]"
#define NAMED_STEP (UINT32_C(1) << 31)

bool path_tree_init(struct path_tree *tree, struct labels *labels)
{
	*tree = (struct path_tree){.gap_label = labels_add(labels, FRAME_REMARK, GAP_LABEL)};
	return tree->gap_label != NO_LABEL && calltree_init(&tree->tree) &&
	       vec_push(&tree->all, (struct path_node){0});
}

/* `frame` is the step's label, or NAMED_STEP plus the step's number. */
struct move {
	struct path_step step;
	uint32_t frame;
};

static uint32_t child_of(struct path_tree *tree, uint32_t parent, struct move move)
{
	uint32_t node = calltree_child(&tree->tree, parent, NODE_LABEL, move.frame);
	struct path_node added = {move.step, tree->all.items[parent].depth + 1, 0};

	return node < tree->all.count || vec_push(&tree->all, added) ? node : 0;
}

/*
 * If this step ends the second of two equal runs, returns the end of the first run; else 0. Only
 * classes count, so the left and right branches of a tree are one loop.
 */
static uint32_t close_loop(struct path_tree *tree, uint32_t from, uint32_t label)
{
	const struct node *nodes = tree->tree.nodes.items;
	uint64_t labels[2 * PATH_TREE_MAX_LOOP] = {label}; /* going back */
	uint32_t ends[2 * PATH_TREE_MAX_LOOP] = {0}, count = 1;

	for (; from != CALLTREE_ROOT && count < COUNT_OF(labels); from = nodes[from].parent) {
		ends[count] = from;
		labels[count++] = tree->all.items[from].step.label;
	}
	for (uint32_t length = 1; length <= count / 2; length++) {
		if (memcmp(labels, labels + length, length * sizeof(*labels)) == 0) {
			struct path_node *step = &tree->all.items[ends[length]];

			step->loop = length > step->loop ? length : step->loop;
			return ends[length];
		}
	}
	return 0;
}

static uint32_t find_step(struct path_tree *tree, uint32_t from, struct move move)
{
	const uint32_t kept = PATH_TREE_MAX_DEPTH - 2;

	if (tree->all.items[from].depth < kept) {
		uint32_t back = close_loop(tree, from, move.step.label);

		return back ? back : child_of(tree, from, move);
	}
	if (tree->all.items[from].depth == kept)
		return child_of(tree, from, move);
	while (tree->all.items[from].depth > kept)
		from = tree->tree.nodes.items[from].parent;

	uint32_t gap =
		child_of(tree, from, (struct move){{.label = tree->gap_label}, tree->gap_label});
	return gap ? child_of(tree, gap, move) : 0;
}

uint32_t path_tree_step(struct path_tree *tree, uint32_t from, struct path_step step)
{
	struct move move = {step, step.label};

	if (step.field || step.method) {
		int64_t number = intern_number(&tree->named, &step, sizeof(step));

		if (number < 0)
			return 0;
		move.frame = NAMED_STEP + (uint32_t)number;
	}

	uint64_t key = (uint64_t)from << 32 | move.frame;
	uint32_t node = (uint32_t)map_get(&tree->steps, key);
	if (node)
		return node;
	node = find_step(tree, from, move);
	return node && map_set(&tree->steps, key, node) ? node : 0;
}

size_t path_tree_list(const struct path_tree *tree, uint32_t node,
                      uint32_t steps[static PATH_TREE_MAX_DEPTH])
{
	size_t count = tree->all.items[node].depth;

	for (size_t i = count; i--; node = tree->tree.nodes.items[node].parent)
		steps[i] = node;
	return count;
}

void path_tree_free(struct path_tree *tree)
{
	calltree_free(&tree->tree);
	free(tree->all.items);
	map_free(&tree->steps);
	intern_free(&tree->named);
	*tree = (struct path_tree){0};
}

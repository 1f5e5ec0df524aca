/* Sorts the nodes of a profile by name, into rows in depth-first order. */
#include "profile/sorted_tree.h"

#include <stdlib.h>

#include "base/error.h"

struct tree_sorter {
	struct sorted_tree *tree;
	const struct view *view;
	const struct node *nodes;
	uint32_t node_count;
	uint32_t *sizes; /* by node: the number of rows for it and its callees */
	uint32_t *rows;  /* by node */
	uint32_t *ranks; /* by label: the index in tree->frames */
};

static bool fits(const struct view *view)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < view->profile->tree.nodes.count; i++) {
		struct diff_value self = view_weight(view, i);

		if (__builtin_add_overflow(sum, self.before, &sum) ||
		    __builtin_add_overflow(sum, self.after, &sum))
			return false;
	}
	return true;
}

static void count_rows(struct tree_sorter *sorter)
{
	for (uint32_t i = sorter->node_count - 1; i; i--) {
		if (sorter->sizes[i] || diff_value_width(view_weight(sorter->view, i)))
			sorter->sizes[sorter->nodes[i].parent] += ++sorter->sizes[i];
	}
	sorter->sizes[CALLTREE_ROOT]++;
}

static int compare_frames(const void *left, const void *right)
{
	const struct frame *const *a = left, *const *b = right;

	return strcmp((*a)->text.text, (*b)->text.text);
}

static bool sort_frames(struct tree_sorter *sorter)
{
	const struct frame *frames = sorter->view->profile->labels.frames.items;
	struct sorted_tree *tree = sorter->tree;

	for (uint32_t i = 1; i < sorter->node_count; i++) {
		uint64_t label = sorter->nodes[i].frame;

		if (!sorter->sizes[i] || sorter->ranks[label])
			continue;
		if (!vec_push(&tree->frames, &frames[label]))
			return false;
		sorter->ranks[label] = 1;
	}
	vec_sort(&tree->frames, compare_frames);
	for (uint32_t i = 0; i < tree->frames.count; i++)
		sorter->ranks[tree->frames.items[i] - frames] = i;
	return true;
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct tree_sorter *sorter = context;
	const struct node *x = &sorter->nodes[*(const uint32_t *)left];
	const struct node *y = &sorter->nodes[*(const uint32_t *)right];

	return x->parent != y->parent ? COMPARE(x->parent, y->parent)
	                              : COMPARE(sorter->ranks[x->frame], sorter->ranks[y->frame]);
}

/* A parent is numbered below its children, so the parent gets its row first. */
static bool place_rows(struct tree_sorter *sorter)
{
	uint32_t count = 0, *order = calloc(sorter->node_count, sizeof(*order));

	if (!order || !vec_reserve(&sorter->tree->rows, sorter->sizes[CALLTREE_ROOT])) {
		free(order);
		return false;
	}
	for (uint32_t i = 1; i < sorter->node_count; i++)
		if (sorter->sizes[i])
			order[count++] = i;
	qsort_r(order, count, sizeof(*order), compare_nodes, sorter);

	struct sorted_tree_row *rows = sorter->tree->rows.items;
	sorter->tree->rows.count = count + 1;
	rows[SORTED_TREE_ROOT] = (struct sorted_tree_row){.end = 1};
	for (uint32_t i = 0; i < count; i++) {
		const struct node *node = &sorter->nodes[order[i]];
		struct sorted_tree_row *parent = &rows[sorter->rows[node->parent]];
		struct diff_value self = view_weight(sorter->view, order[i]);
		uint32_t row = sorter->rows[order[i]] = parent->end;

		parent->end += sorter->sizes[order[i]];
		rows[row] = (struct sorted_tree_row){.node = order[i],
		                                     .frame = sorter->ranks[node->frame],
		                                     .depth = parent->depth + 1,
		                                     .parent = sorter->rows[node->parent],
		                                     .end = row + 1,
		                                     .self = self,
		                                     .total = self};
	}
	for (uint32_t i = count; i; i--)
		diff_value_add(&rows[rows[i].parent].total, rows[i].total);
	free(order);
	return true;
}

int sorted_tree_init(struct sorted_tree *tree, const struct view *view, struct mlpd_error *error)
{
	const struct profile *profile = view->profile;
	struct tree_sorter sorter = {.tree = tree,
	                             .view = view,
	                             .nodes = profile->tree.nodes.items,
	                             .node_count = (uint32_t)profile->tree.nodes.count};

	*tree = (struct sorted_tree){0};
	if (!fits(view))
		return error_set(error, MLPD_ERROR_LIMIT, 0,
		                 "the weights add up to more than 64 bits can hold");
	sorter.sizes = calloc(sorter.node_count, sizeof(*sorter.sizes));
	sorter.rows = calloc(sorter.node_count, sizeof(*sorter.rows));
	sorter.ranks = calloc(profile->labels.frames.count + 1, sizeof(*sorter.ranks));

	bool ok = sorter.sizes && sorter.rows && sorter.ranks;
	if (ok)
		count_rows(&sorter);
	ok = ok && sort_frames(&sorter) && place_rows(&sorter);
	free(sorter.sizes);
	free(sorter.rows);
	free(sorter.ranks);
	return ok ? 0 : error_memory(error);
}

void sorted_tree_free(struct sorted_tree *tree)
{
	free(tree->frames.items);
	free(tree->rows.items);
	*tree = (struct sorted_tree){0};
}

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
	uint32_t *names; /* by label */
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

static void count_rows(struct tree_sorter *b)
{
	for (uint32_t i = b->node_count - 1; i; i--) {
		if (b->sizes[i] || diff_value_width(view_weight(b->view, i)))
			b->sizes[b->nodes[i].parent] += ++b->sizes[i];
	}
	b->sizes[CALLTREE_ROOT]++;
}

static int compare_names(const void *left, const void *right)
{
	const struct sorted_tree_name *a = left, *b = right;

	return strcmp(a->text, b->text);
}

static bool sort_names(struct tree_sorter *b)
{
	const struct labels *labels = &b->view->profile->labels;
	struct sorted_tree *tree = b->tree;

	for (uint32_t i = 1; i < b->node_count; i++) {
		uint32_t label = (uint32_t)b->nodes[i].frame;
		struct sorted_tree_name name = {labels_text(labels, label)->text,
		                                labels->kinds.items[label], label};

		if (!b->sizes[i] || b->names[label])
			continue;
		if (!vec_push(&tree->names, name))
			return false;
		b->names[label] = 1;
	}
	vec_sort(&tree->names, compare_names);
	for (uint32_t i = 0; i < tree->names.count; i++)
		b->names[tree->names.items[i].label] = i;
	return true;
}

static int compare_nodes(const void *left, const void *right, void *builder)
{
	const struct tree_sorter *b = builder;
	const struct node *x = &b->nodes[*(const uint32_t *)left];
	const struct node *y = &b->nodes[*(const uint32_t *)right];

	return x->parent != y->parent ? COMPARE(x->parent, y->parent)
	                              : COMPARE(b->names[x->frame], b->names[y->frame]);
}

/* A parent is numbered below its children, so the parent gets its row first. */
static bool place_rows(struct tree_sorter *b)
{
	uint32_t count = 0, *order = calloc(b->node_count, sizeof(*order));

	if (!order || !vec_reserve(&b->tree->rows, b->sizes[CALLTREE_ROOT])) {
		free(order);
		return false;
	}
	for (uint32_t i = 1; i < b->node_count; i++)
		if (b->sizes[i])
			order[count++] = i;
	qsort_r(order, count, sizeof(*order), compare_nodes, b);

	struct sorted_tree_row *rows = b->tree->rows.items;
	b->tree->rows.count = count + 1;
	rows[SORTED_TREE_ROOT] = (struct sorted_tree_row){.end = 1};
	for (uint32_t i = 0; i < count; i++) {
		const struct node *node = &b->nodes[order[i]];
		struct sorted_tree_row *parent = &rows[b->rows[node->parent]];
		struct diff_value self = view_weight(b->view, order[i]);
		uint32_t row = b->rows[order[i]] = parent->end;

		parent->end += b->sizes[order[i]];
		rows[row] = (struct sorted_tree_row){.node = order[i],
		                                     .name = b->names[node->frame],
		                                     .depth = parent->depth + 1,
		                                     .parent = b->rows[node->parent],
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
	struct tree_sorter b = {.tree = tree,
	                        .view = view,
	                        .nodes = profile->tree.nodes.items,
	                        .node_count = (uint32_t)profile->tree.nodes.count};

	*tree = (struct sorted_tree){0};
	if (!fits(view))
		return error_set(error, MLPD_ERROR_LIMIT, 0,
		                 "the weights add up to more than 64 bits can hold");
	b.sizes = calloc(b.node_count, sizeof(*b.sizes));
	b.rows = calloc(b.node_count, sizeof(*b.rows));
	b.names = calloc(profile->labels.kinds.count + 1, sizeof(*b.names));

	bool ok = b.sizes && b.rows && b.names;
	if (ok)
		count_rows(&b);
	ok = ok && sort_names(&b) && place_rows(&b);
	free(b.sizes);
	free(b.rows);
	free(b.names);
	return ok ? 0 : error_memory(error);
}

void sorted_tree_free(struct sorted_tree *tree)
{
	free(tree->names.items);
	free(tree->rows.items);
	*tree = (struct sorted_tree){0};
}

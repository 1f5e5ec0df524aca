/* Escapes the frames of a view, merges a base profile into a view, and scales the base. */
#include "profile/view.h"

#include <stdlib.h>

#include "base/error.h"
#include "profile/sorted_tree.h"

/* Relabels the nodes in place: each old node is read before it makes at most one new node. */
static bool relabel(struct view *view, const uint32_t *labels)
{
	struct calltree *tree = &view->profile->tree;
	size_t count = tree->nodes.count;
	uint32_t *targets = calloc(count, sizeof(*targets));

	if (!targets)
		return false;
	calltree_truncate(tree, 1);
	for (size_t i = 1; i < count; i++) {
		struct node old = tree->nodes.items[i];
		/* The tree has held this many nodes before, so adding a node cannot fail. */
		uint32_t node =
			calltree_child(tree, targets[old.parent], NODE_LABEL, labels[old.frame]);

		targets[i] = node;
		tree->nodes.items[node].count += old.count;
		tree->nodes.items[node].amount += old.amount;
		if (view->base && node != i) {
			view->base[node] += view->base[i];
			view->base[i] = 0;
		}
	}
	free(targets);
	return true;
}

int view_escape(struct view *view, text_escaper *escape, struct mlpd_error *error)
{
	size_t count = view->profile->labels.frames.count;
	uint32_t *labels = calloc(count + 1, sizeof(*labels));
	bool ok = labels, has_changed = false;

	for (uint32_t i = 0; ok && i < count; i++) {
		labels[i] = labels_escape(&view->profile->labels, i, escape);
		has_changed |= labels[i] != i;
		ok = labels[i] != NO_LABEL;
	}
	if (ok && has_changed)
		ok = relabel(view, labels);
	free(labels);
	return ok ? 0 : error_memory(error);
}

int view_compare(struct view *view, const struct profile *base, struct mlpd_error *error)
{
	uint32_t *nodes = profile_import(view->profile, CALLTREE_ROOT, &base->tree, &base->labels);

	view->base = nodes ? calloc(view->profile->tree.nodes.count, sizeof(*view->base)) : NULL;
	view->base_total = profile_total(base);
	for (size_t i = 1; view->base && i < base->tree.nodes.count; i++)
		view->base[nodes[i]] += profile_weight(base, &base->tree.nodes.items[i]);
	free(nodes);
	return view->base ? 0 : error_memory(error);
}

/* Adds `more` <= modulus to *sum < modulus, and reduces the result. Returns the carry. */
static bool add_modulo(uint64_t *sum, uint64_t more, uint64_t modulus)
{
	bool carry = *sum >= modulus - more;

	*sum += carry ? more - modulus : more;
	return carry;
}

/* part / whole * scale, rounded, by long multiplication: not every target has 128-bit integers. */
static uint64_t scale_share(uint64_t part, uint64_t whole, uint64_t scale)
{
	uint64_t quotient = 0, rest = 0;

	for (int bit = 63; bit >= 0; bit--) {
		quotient = 2 * quotient + add_modulo(&rest, rest, whole);
		if (scale >> bit & 1)
			quotient += add_modulo(&rest, part, whole);
	}
	return quotient + (rest >= whole - rest);
}

/*
 * Rounds the running sum, not each weight. The stacks under a frame are neighbours in the sorted
 * tree, so the frame's total is off by less than one however many there are.
 */
int view_normalize(struct view *view, uint64_t total, struct mlpd_error *error)
{
	struct sorted_tree tree;
	uint64_t sum = 0, scaled = 0;
	int result = sorted_tree_init(&tree, view, error);

	for (size_t i = 0; result == 0 && i < tree.rows.count; i++) {
		const struct sorted_tree_row *row = &tree.rows.items[i];
		struct diff_value all = tree.rows.items[SORTED_TREE_ROOT].total;

		if (!row->self.before)
			continue;
		sum += row->self.before;
		view->base[row->node] = scale_share(sum, all.before, total) - scaled;
		scaled += view->base[row->node];
	}
	view->normalized = true;
	sorted_tree_free(&tree);
	return result;
}

/* Merges a base profile into a view, and scales the base. */
#include "profile/diff.h"

#include <stdlib.h>

#include "base/error.h"
#include "profile/sorted_tree.h"

/* Maps each label of the base to a label of the profile. Escaping twice changes nothing. */
static bool match_labels(struct labels *labels, const struct labels *base, uint32_t *matches)
{
	for (size_t i = 0; i < base->kinds.count; i++) {
		matches[i] = labels_add(labels, base->kinds.items[i], labels_text(base, i)->text);
		if (matches[i] == NO_LABEL)
			return false;
	}
	return true;
}

int diff_merge(struct view *view, struct profile *profile, const struct profile *base,
               struct mlpd_error *error)
{
	size_t count = base->tree.nodes.count;
	uint32_t *labels = calloc(base->labels.kinds.count + 1, sizeof(*labels));
	uint32_t *nodes = calloc(count, sizeof(*nodes));

	view->profile = profile;
	view->base = calloc(profile->tree.nodes.count + count, sizeof(*view->base));
	view->base_total = profile_total(base);

	bool ok = labels && nodes && view->base &&
	          match_labels(&profile->labels, &base->labels, labels);
	for (size_t i = 1; ok && i < count; i++) {
		const struct node *node = &base->tree.nodes.items[i];

		nodes[i] = calltree_child(&profile->tree, nodes[node->parent], NODE_LABEL,
		                          labels[node->frame]);
		view->base[nodes[i]] += profile_weight(base, node);
		ok = nodes[i];
	}
	free(labels);
	free(nodes);
	return ok ? 0 : error_memory(error);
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
int diff_normalize(struct view *view, struct mlpd_error *error)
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
		view->base[row->node] = scale_share(sum, all.before, all.after) - scaled;
		scaled += view->base[row->node];
	}
	view->normalized = true;
	sorted_tree_free(&tree);
	return result;
}

void diff_free(struct view *view)
{
	free(view->base);
	view->base = NULL;
}

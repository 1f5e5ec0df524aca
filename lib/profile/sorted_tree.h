/*
 * The stacks of a view in an order that depends on their names alone: each row is followed by its
 * callees, and those are sorted by name. Stacks without weight are left out.
 */
#ifndef PROFILE_SORTED_TREE_H
#define PROFILE_SORTED_TREE_H

#include "profile/view.h"

#define SORTED_TREE_ROOT 0

/* The root has no frame, and a depth of 0. */
struct sorted_tree_row {
	uint32_t node;  /* of the profile's tree */
	uint32_t frame; /* an index into `frames` */
	uint32_t depth;
	uint32_t parent;
	uint32_t end; /* the first row past this row's descendants */
	struct diff_value self, total;
};

struct sorted_tree {
	VEC(const struct frame *) frames; /* the profile's, in byte order of their texts */
	VEC(struct sorted_tree_row) rows;
};

/* Fails if the widths do not add up within 64 bits. Call sorted_tree_free in any case. */
int sorted_tree_init(struct sorted_tree *tree, const struct view *view, struct mlpd_error *error);

void sorted_tree_free(struct sorted_tree *tree);

#endif

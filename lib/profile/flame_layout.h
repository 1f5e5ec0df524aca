/* Lays out a sorted tree as the boxes of a flame graph, from its roots or from its leaves. */
#ifndef PROFILE_FLAME_LAYOUT_H
#define PROFILE_FLAME_LAYOUT_H

#include "profile/sorted_tree.h"

struct box {
	uint32_t frame; /* an index into the sorted tree's frames */
	uint32_t depth; /* from 1 */
	uint64_t start; /* its left edge, in the units of diff_value_width */
	struct diff_value self, total;
};

struct flame_layout {
	const struct sorted_tree *tree;
	uint32_t top;       /* the row whose stacks are wanted */
	bool with_top;      /* whether `top` itself gets a box; never set for the root */
	bool reverse;       /* leaves come first */
	uint64_t min_width; /* a narrower box is left out, with its descendants */
	uint32_t max_depth; /* a deeper box is left out too; 0 is no limit */

	/* Called before and after each box's children. Returning false ends the walk. */
	bool (*enter)(void *context, const struct box *box);
	bool (*leave)(void *context, const struct box *box); /* may be NULL */
	void *context;

	bool left_out; /* set if a box was too narrow */
	bool cut;      /* set if a box was too deep */
};

/* False when memory runs out or a callback ends the walk. */
bool flame_layout_walk(struct flame_layout *layout);

#endif

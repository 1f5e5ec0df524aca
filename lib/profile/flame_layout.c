/*
 * Walks the boxes of a flame graph. A reversed tree shares few nodes and can be a hundred times the
 * size of the sorted tree, so it is never built: each stack has a cursor that climbs from its leaf,
 * and a box is a run of cursors that have met the same frames.
 */
#include "profile/flame_layout.h"

#include <stdlib.h>

struct box_cursor {
	uint32_t leaf, row, frame;
};

/* An open box, and the range of rows or cursors of the children that are still to come. */
struct level {
	struct box box;
	uint32_t next, end;
	uint64_t next_start;
};

struct layout_state {
	const struct flame_layout *layout;
	const struct sorted_tree_row *rows;
	VEC(struct box_cursor) cursors;
	VEC(struct level) levels;
};

static struct level next_from_rows(const struct layout_state *state, struct level *parent)
{
	const struct sorted_tree_row *row = &state->rows[parent->next];
	struct level level = {.box = {.frame = row->frame, .self = row->self, .total = row->total},
	                      .next = parent->next + 1,
	                      .end = row->end};

	parent->next = row->end;
	return level;
}

static struct level next_from_cursors(const struct layout_state *state, struct level *parent)
{
	const struct box_cursor *cursors = state->cursors.items;
	struct level level = {.box = {.frame = cursors[parent->next].frame}, .next = parent->next};

	for (; parent->next < parent->end && cursors[parent->next].frame == level.box.frame;
	     parent->next++)
		diff_value_add(&level.box.total, state->rows[cursors[parent->next].leaf].self);
	level.end = parent->next;
	return level;
}

static int compare_cursors(const void *left, const void *right)
{
	const struct box_cursor *a = left, *b = right;

	return COMPARE(a->frame, b->frame);
}

/* Moves the level's cursors to their callers. Cursors with no caller give the self weight. */
static void climb(struct layout_state *state, struct level *level)
{
	const struct flame_layout *layout = state->layout;
	struct box_cursor *cursors = state->cursors.items;
	uint32_t end = level->next;
	bool sorted = true;

	for (uint32_t i = level->next; i < level->end; i++) {
		uint32_t leaf = cursors[i].leaf, row = state->rows[cursors[i].row].parent;

		if (cursors[i].row == layout->top || (row == layout->top && !layout->with_top)) {
			diff_value_add(&level->box.self, state->rows[leaf].self);
			continue;
		}
		cursors[end] = (struct box_cursor){leaf, row, state->rows[row].frame};
		sorted &= end == level->next || cursors[end - 1].frame <= cursors[end].frame;
		end++;
	}
	level->end = end;
	if (!sorted)
		qsort(cursors + level->next, end - level->next, sizeof(*cursors), compare_cursors);
}

static bool begin(struct layout_state *state)
{
	const struct flame_layout *layout = state->layout;
	struct level all = {.next = layout->top + !layout->with_top,
	                    .end = state->rows[layout->top].end};

	if (!layout->reverse)
		return vec_push(&state->levels, all);
	for (uint32_t row = all.next; row < all.end; row++) {
		struct box_cursor cursor = {row, row, state->rows[row].frame};

		if (diff_value_width(state->rows[row].self) && !vec_push(&state->cursors, cursor))
			return false;
	}
	all = (struct level){.end = (uint32_t)state->cursors.count};
	vec_sort(&state->cursors, compare_cursors);
	return vec_push(&state->levels, all);
}

bool flame_layout_walk(struct flame_layout *layout)
{
	struct layout_state state = {.layout = layout, .rows = layout->tree->rows.items};
	bool ok = begin(&state);

	while (ok && state.levels.count) {
		struct level *parent = &state.levels.items[state.levels.count - 1];

		if (parent->next == parent->end) {
			if (--state.levels.count && layout->leave)
				ok = layout->leave(layout->context, &parent->box);
			continue;
		}

		struct level level = layout->reverse ? next_from_cursors(&state, parent)
		                                     : next_from_rows(&state, parent);
		level.box.depth = parent->box.depth + 1;
		level.box.start = level.next_start = parent->next_start;
		parent->next_start += diff_value_width(level.box.total);
		if (diff_value_width(level.box.total) < layout->min_width) {
			layout->left_out = true;
			continue;
		}
		if (layout->max_depth && level.box.depth > layout->max_depth) {
			layout->cut = true;
			continue;
		}
		if (layout->reverse)
			climb(&state, &level);
		ok = vec_push(&state.levels, level) && layout->enter(layout->context, &level.box);
	}
	free(state.cursors.items);
	free(state.levels.items);
	return ok;
}

/*
 * Walks the boxes of a flame graph. A reversed tree shares few nodes and can be a hundred times the
 * size of the sorted tree, so it is never built: each stack has a cursor that climbs from its leaf,
 * and a box is a run of cursors that have met the same names.
 */
#include "profile/flame_layout.h"

#include <stdlib.h>

struct box_cursor {
	uint32_t leaf, row, name;
};

/* An open box, and the range of rows or cursors of the children that are still to come. */
struct level {
	struct box box;
	uint32_t next, end;
	uint64_t next_start;
};

struct layout_state {
	const struct flame_layout *boxes;
	const struct sorted_tree_row *rows;
	VEC(struct box_cursor) cursors;
	VEC(struct level) levels;
};

static struct level take_row(const struct layout_state *walk, struct level *parent)
{
	const struct sorted_tree_row *row = &walk->rows[parent->next];
	struct level level = {{.name = row->name, .self = row->self, .total = row->total},
	                      .next = parent->next + 1,
	                      .end = row->end};

	parent->next = row->end;
	return level;
}

static struct level take_cursors(const struct layout_state *walk, struct level *parent)
{
	const struct box_cursor *cursors = walk->cursors.items;
	struct level level = {{.name = cursors[parent->next].name}, .next = parent->next};

	for (; parent->next < parent->end && cursors[parent->next].name == level.box.name;
	     parent->next++)
		diff_value_add(&level.box.total, walk->rows[cursors[parent->next].leaf].self);
	level.end = parent->next;
	return level;
}

static int compare_cursors(const void *left, const void *right)
{
	const struct box_cursor *a = left, *b = right;

	return COMPARE(a->name, b->name);
}

/* Moves the level's cursors to their callers. Cursors with no caller give the self weight. */
static void climb(struct layout_state *walk, struct level *level)
{
	const struct flame_layout *boxes = walk->boxes;
	struct box_cursor *cursors = walk->cursors.items;
	uint32_t end = level->next;
	bool sorted = true;

	for (uint32_t i = level->next; i < level->end; i++) {
		uint32_t leaf = cursors[i].leaf, row = walk->rows[cursors[i].row].parent;

		if (cursors[i].row == boxes->top || (row == boxes->top && !boxes->with_top)) {
			diff_value_add(&level->box.self, walk->rows[leaf].self);
			continue;
		}
		cursors[end] = (struct box_cursor){leaf, row, walk->rows[row].name};
		sorted &= end == level->next || cursors[end - 1].name <= cursors[end].name;
		end++;
	}
	level->end = end;
	if (!sorted)
		qsort(cursors + level->next, end - level->next, sizeof(*cursors), compare_cursors);
}

static bool begin(struct layout_state *walk)
{
	const struct flame_layout *boxes = walk->boxes;
	struct level all = {.next = boxes->top + !boxes->with_top,
	                    .end = walk->rows[boxes->top].end};

	if (!boxes->reverse)
		return vec_push(&walk->levels, all);
	for (uint32_t row = all.next; row < all.end; row++) {
		struct box_cursor cursor = {row, row, walk->rows[row].name};

		if (diff_value_width(walk->rows[row].self) && !vec_push(&walk->cursors, cursor))
			return false;
	}
	all = (struct level){.end = (uint32_t)walk->cursors.count};
	vec_sort(&walk->cursors, compare_cursors);
	return vec_push(&walk->levels, all);
}

bool flame_layout_walk(struct flame_layout *boxes)
{
	struct layout_state walk = {.boxes = boxes, .rows = boxes->tree->rows.items};
	bool ok = begin(&walk);

	while (ok && walk.levels.count) {
		struct level *parent = &walk.levels.items[walk.levels.count - 1];

		if (parent->next == parent->end) {
			if (--walk.levels.count && boxes->leave)
				ok = boxes->leave(boxes->context, &parent->box);
			continue;
		}

		struct level level =
			boxes->reverse ? take_cursors(&walk, parent) : take_row(&walk, parent);
		level.box.depth = parent->box.depth + 1;
		level.box.start = level.next_start = parent->next_start;
		parent->next_start += diff_value_width(level.box.total);
		if (diff_value_width(level.box.total) < boxes->min_width) {
			boxes->left_out = true;
			continue;
		}
		if (boxes->max_depth && level.box.depth > boxes->max_depth) {
			boxes->cut = true;
			continue;
		}
		if (boxes->reverse)
			climb(&walk, &level);
		ok = vec_push(&walk.levels, level) && boxes->enter(boxes->context, &level.box);
	}
	free(walk.cursors.items);
	free(walk.levels.items);
	return ok;
}

/*
 * A reversed tree shares few of its nodes, and can be a hundred times the size of the outline. So
 * it is never built: each stack has a cursor that climbs from its leaf, and a box is a run of
 * cursors that have met the same names.
 */
#include "profile/flame_layout.h"

#include <stdlib.h>

struct cursor {
	uint32_t leaf, row, name;
};

/* An open box, and the rows or cursors of those that it carries and that are still to come. */
struct level {
	struct box box;
	uint32_t next, end;
	uint64_t next_start;
};

struct walk {
	const struct boxes *boxes;
	const struct outline_row *rows;
	VEC(struct cursor) cursors;
	VEC(struct level) levels;
};

static struct level take_row(const struct walk *walk, struct level *parent)
{
	const struct outline_row *row = &walk->rows[parent->next];
	struct level level = {{.name = row->name, .self = row->self, .total = row->total},
	                      .next = parent->next + 1,
	                      .end = row->end};

	parent->next = row->end;
	return level;
}

static struct level take_cursors(const struct walk *walk, struct level *parent)
{
	const struct cursor *cursors = walk->cursors.items;
	struct level level = {{.name = cursors[parent->next].name}, .next = parent->next};

	for (; parent->next < parent->end && cursors[parent->next].name == level.box.name;
	     parent->next++)
		sides_add(&level.box.total, walk->rows[cursors[parent->next].leaf].self);
	level.end = parent->next;
	return level;
}

static int compare_cursors(const void *left, const void *right)
{
	const struct cursor *a = left, *b = right;

	return COMPARE(a->name, b->name);
}

/* Moves the level's cursors to their callers. Those that have none make up its own weight. */
static void climb(struct walk *walk, struct level *level)
{
	const struct boxes *boxes = walk->boxes;
	struct cursor *cursors = walk->cursors.items;
	uint32_t end = level->next;
	bool sorted = true;

	for (uint32_t i = level->next; i < level->end; i++) {
		uint32_t leaf = cursors[i].leaf, row = walk->rows[cursors[i].row].parent;

		if (cursors[i].row == boxes->top || (row == boxes->top && !boxes->with_top)) {
			sides_add(&level->box.self, walk->rows[leaf].self);
			continue;
		}
		cursors[end] = (struct cursor){leaf, row, walk->rows[row].name};
		sorted &= end == level->next || cursors[end - 1].name <= cursors[end].name;
		end++;
	}
	level->end = end;
	if (!sorted)
		qsort(cursors + level->next, end - level->next, sizeof(*cursors), compare_cursors);
}

static bool begin(struct walk *walk)
{
	const struct boxes *boxes = walk->boxes;
	struct level all = {.next = boxes->top + !boxes->with_top,
	                    .end = walk->rows[boxes->top].end};

	if (!boxes->reverse)
		return vec_push(&walk->levels, all);
	for (uint32_t row = all.next; row < all.end; row++) {
		struct cursor cursor = {row, row, walk->rows[row].name};

		if (sides_width(walk->rows[row].self) && !vec_push(&walk->cursors, cursor))
			return false;
	}
	all = (struct level){.end = (uint32_t)walk->cursors.count};
	vec_sort(&walk->cursors, compare_cursors);
	return vec_push(&walk->levels, all);
}

bool boxes_walk(struct boxes *boxes)
{
	struct walk walk = {.boxes = boxes, .rows = boxes->outline->rows.items};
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
		parent->next_start += sides_width(level.box.total);
		if (sides_width(level.box.total) < boxes->min_width) {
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

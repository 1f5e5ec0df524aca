/* Retained sizes, added up by class. A set of classes is a map with their labels as keys. */
#ifndef HEAP_RETAINED_H
#define HEAP_RETAINED_H

#include "heap/dominators.h"
#include "heap/heap.h"
#include "heap/path_tree.h"

struct class_sizes {
	uint64_t count, bytes;
	uint64_t retained; /* by the class's objects, with nothing counted twice */
	uint64_t unrooted; /* objects */
};

struct class_row {
	uint32_t label;
	struct class_sizes now, base;
};

/* All zero is empty; free(rows.items) releases it. */
struct class_table {
	VEC(struct class_row) rows;
};

/* Fills in one side of the rows, which are indexed by label until they are ranked. */
int retained_tabulate(struct class_table *table, const struct heap *heap,
                      const struct dominators *dominators, bool as_base, struct mlpd_error *error);

/*
 * Keeps the classes of `set`, or all if `set` is NULL, and sorts them by retained size. If
 * `compared`, keeps only the classes that have changed, and sorts by the change in their own size.
 */
void retained_rank(struct class_table *table, const struct labels *labels, const struct map *set,
                   bool compared);

/* Adds up what the objects of the classes in `set` retain, with nothing counted twice. */
int retained_by_set(const struct heap *heap, const struct dominators *dominators,
                    const struct map *set, uint64_t *bytes, struct mlpd_error *error);

/* Merges the dominator tree by class, with objects and their own bytes as the weights. */
int retained_path_tree(struct path_tree *tree, const struct heap *heap,
                       const struct dominators *dominators, struct labels *labels,
                       struct mlpd_error *error);

#endif

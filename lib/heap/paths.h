/* The shortest retention paths to the objects of some classes, merged by class and field. */
#ifndef HEAP_PATHS_H
#define HEAP_PATHS_H

#include "heap/heap.h"
#include "heap/path_tree.h"

struct paths {
	/* A node weighs the objects at its step that are wanted or lead to a wanted object. */
	struct path_tree tree;
	VEC(uint32_t) ends;    /* the nodes of wanted classes, most bytes first */
	uint64_t count, bytes; /* of all wanted objects */
};

/*
 * `set` has the labels of the classes as keys. An object's path is the shortest from the best rank
 * of roots that reaches the object. Call paths_free in any case.
 */
int paths_find(struct paths *paths, const struct heap *heap, const struct map *set,
               struct labels *labels, struct mlpd_error *error);

void paths_free(struct paths *paths);

#endif

/*
 * Which thread has an id at some time is known only at the end of a trace. To save a second
 * reading, the first gives each stack a node of its own, on the guess that one thread has held it
 * throughout.
 */
#ifndef PROFILE_THREAD_ROOTS_H
#define PROFILE_THREAD_ROOTS_H

#include "trace/calltree.h"
#include "trace/labels.h"

struct holder {
	struct threads *threads; /* of its process */
	uint64_t id;
	uint64_t first_ns, last_ns; /* of its events */
	uint32_t node;
};

/* All zero is empty. */
struct holders {
	VEC(struct holder) all;
};

/* Returns the node for a new stack, or 0 when memory runs out. */
uint32_t holders_add(struct holders *holders, struct calltree *tree, uint32_t parent,
                     struct threads *threads, uint64_t id);

/* The stack of that node has an event at that time. */
static inline void holders_see(struct holders *holders, const struct node *node, uint64_t time_ns)
{
	struct holder *holder = &holders->all.items[node->frame];

	holder->first_ns = time_ns < holder->first_ns ? time_ns : holder->first_ns;
	holder->last_ns = time_ns > holder->last_ns ? time_ns : holder->last_ns;
}

/* Threads of one name could share their nodes, so past some size a second reading is better. */
bool holders_are_too_many(const struct holders *holders, const struct calltree *tree);

/*
 * Once the threads are settled, gives the nodes their labels. The tree must then be truncated
 * before its next use. Returns 1, 0 if a guess was wrong, or -1 when memory runs out.
 */
int holders_label(const struct holders *holders, struct calltree *tree, struct labels *labels);

#endif

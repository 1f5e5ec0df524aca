/*
 * Guesses thread instances, which are known only at the end of a trace, to save a second pass. The
 * first pass gives each stack its own root node, assuming that one thread had it throughout.
 */
#ifndef PROFILE_THREAD_ROOTS_H
#define PROFILE_THREAD_ROOTS_H

#include "trace/calltree.h"
#include "trace/labels.h"

struct thread_root {
	struct threads *threads; /* of its process */
	uint64_t id;
	uint64_t first_ns, last_ns; /* the times of the stack's first and last events */
	uint32_t node;
};

/* All zero is empty. */
struct thread_roots {
	VEC(struct thread_root) all;
};

/* Returns the node for a new stack, or 0 when memory runs out. */
uint32_t thread_roots_add(struct thread_roots *roots, struct calltree *tree, uint32_t parent,
                          struct threads *threads, uint64_t id);

/* Widens the time span of a thread, whose `node` thread_roots_add has made, to include a time. */
static inline void thread_roots_see(struct thread_roots *roots, const struct node *node,
                                    uint64_t time_ns)
{
	struct thread_root *root = &roots->all.items[node->frame];

	root->first_ns = MIN(root->first_ns, time_ns);
	root->last_ns = MAX(root->last_ns, time_ns);
}

/* Threads of one name could share nodes, so past some size a second pass is better. */
bool thread_roots_are_too_many(const struct thread_roots *roots, const struct calltree *tree);

/*
 * Labels the root nodes, after threads_finish. The tree must then be truncated before its next use.
 * Returns 1, 0 if a guess was wrong, or -1 when memory runs out.
 */
int thread_roots_label(const struct thread_roots *roots, struct calltree *tree,
                       struct labels *labels);

#endif

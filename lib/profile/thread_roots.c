/* Adds a root node for each stack of a first pass, and labels it with its thread. */
#include "profile/thread_roots.h"

#define MAX_ROOTS 4096
#define MAX_NODES (1U << 19)

uint32_t thread_roots_add(struct thread_roots *roots, struct calltree *tree, uint32_t parent,
                          struct threads *threads, uint64_t id)
{
	struct thread_root root = {.threads = threads, .id = id, .first_ns = UINT64_MAX};

	root.node = calltree_child(tree, parent, NODE_THREAD, roots->all.count);
	return root.node && vec_push(&roots->all, root) ? root.node : 0;
}

bool thread_roots_are_too_many(const struct thread_roots *roots, const struct calltree *tree)
{
	return roots->all.count > MAX_ROOTS ||
	       (roots->all.count > 1 && tree->nodes.count > MAX_NODES);
}

int thread_roots_label(const struct thread_roots *roots, struct calltree *tree,
                       struct labels *labels)
{
	vec_each(root, &roots->all) {
		struct thread thread = threads_at(root->threads, root->id, root->first_ns);

		if (root->last_ns > thread.last_ns)
			return 0;

		struct node *node = &tree->nodes.items[root->node];
		node->kind = NODE_LABEL;
		node->frame = labels_thread(labels, &thread);
		if (node->frame == NO_LABEL)
			return -1;
	}
	return 1;
}

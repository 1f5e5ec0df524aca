#include "profile/thread_roots.h"

#define MAX_HOLDERS 4096
#define MAX_NODES (1U << 19)

uint32_t holders_add(struct holders *holders, struct calltree *tree, uint32_t parent,
                     struct threads *threads, uint64_t id)
{
	struct holder holder = {threads, id, UINT64_MAX, 0,
	                        calltree_child(tree, parent, NODE_THREAD, holders->all.count)};

	return holder.node && vec_push(&holders->all, holder) ? holder.node : 0;
}

bool holders_are_too_many(const struct holders *holders, const struct calltree *tree)
{
	return holders->all.count > MAX_HOLDERS ||
	       (holders->all.count > 1 && tree->nodes.count > MAX_NODES);
}

int holders_label(const struct holders *holders, struct calltree *tree, struct labels *labels)
{
	vec_each(holder, &holders->all) {
		struct thread thread = threads_at(holder->threads, holder->id, holder->first_ns);

		if (holder->last_ns > thread.last_ns)
			return 0;

		struct node *node = &tree->nodes.items[holder->node];
		node->kind = NODE_LABEL;
		node->frame = labels_thread(labels, &thread);
		if (node->frame == NO_LABEL)
			return -1;
	}
	return 1;
}

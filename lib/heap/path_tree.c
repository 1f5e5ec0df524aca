#include "heap/path_tree.h"

#include <stdlib.h>

#define GAP_LABEL "[more steps]"

bool chains_init(struct chains *chains, struct labels *labels)
{
	*chains = (struct chains){.gap_label = labels_add(labels, LABEL_REMARK, GAP_LABEL)};
	return chains->gap_label != NO_LABEL && calltree_init(&chains->tree) &&
	       vec_push(&chains->all, (struct chain){0});
}

static uint32_t child_of(struct chains *chains, uint32_t parent, uint32_t label)
{
	uint32_t node = calltree_child(&chains->tree, parent, NODE_LABEL, label);
	struct chain chain = {chains->all.items[parent].depth + 1, 0};

	return node < chains->all.count || vec_push(&chains->all, chain) ? node : 0;
}

/* If this step ends the second of two equal runs, returns the end of the first; else 0. */
static uint32_t close_loop(struct chains *chains, uint32_t from, uint32_t label)
{
	const struct node *nodes = chains->tree.nodes.items;
	uint64_t labels[2 * CHAINS_MAX_LOOP] = {label}; /* going back */
	uint32_t ends[2 * CHAINS_MAX_LOOP] = {0}, count = 1;

	for (; from != CALLTREE_ROOT && count < COUNT_OF(labels); from = nodes[from].parent) {
		ends[count] = from;
		labels[count++] = nodes[from].frame;
	}
	for (uint32_t length = 1; length <= count / 2; length++) {
		if (memcmp(labels, labels + length, length * sizeof(*labels)) == 0) {
			struct chain *chain = &chains->all.items[ends[length]];

			chain->loop = length > chain->loop ? length : chain->loop;
			return ends[length];
		}
	}
	return 0;
}

static uint32_t find_step(struct chains *chains, uint32_t from, uint32_t label)
{
	const uint32_t kept = CHAINS_MAX_DEPTH - 2;

	if (chains->all.items[from].depth < kept) {
		uint32_t back = close_loop(chains, from, label);

		return back ? back : child_of(chains, from, label);
	}
	if (chains->all.items[from].depth == kept)
		return child_of(chains, from, label);
	while (chains->all.items[from].depth > kept)
		from = chains->tree.nodes.items[from].parent;

	uint32_t gap = child_of(chains, from, chains->gap_label);
	return gap ? child_of(chains, gap, label) : 0;
}

uint32_t chains_step(struct chains *chains, uint32_t from, uint32_t label)
{
	uint64_t key = (uint64_t)from << 32 | label;
	uint32_t node = (uint32_t)map_get(&chains->steps, key);

	if (node)
		return node;
	node = find_step(chains, from, label);
	return node && map_set(&chains->steps, key, node) ? node : 0;
}

size_t chains_list(const struct chains *chains, uint32_t node,
                   uint32_t steps[static CHAINS_MAX_DEPTH])
{
	size_t count = chains->all.items[node].depth;

	for (size_t i = count; i--; node = chains->tree.nodes.items[node].parent)
		steps[i] = node;
	return count;
}

void chains_free(struct chains *chains)
{
	calltree_free(&chains->tree);
	free(chains->all.items);
	map_free(&chains->steps);
	*chains = (struct chains){0};
}

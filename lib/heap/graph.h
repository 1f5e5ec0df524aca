/* One heap snapshot in flat arrays: its objects are the nodes, and their references the edges. */
#ifndef HEAP_GRAPH_H
#define HEAP_GRAPH_H

#include "base/compiler.h"
#include "heap/address_index.h"
#include "heap/array.h"
#include "heap/classes.h"
#include "trace/moves.h"

struct graph_root {
	uint64_t object, address; /* as in struct mlpd_root */
	uint32_t kind, flags;
	uint32_t node; /* from graph_link on; NO_NODE if the snapshot has no such object */
};

/* All zero is empty. The arrays of the first group have an item for each node. */
struct graph {
	VEC(uint64_t) addresses, sizes;
	VEC(uint32_t) classes; /* numbers in `ids`, until graph_label makes them labels */
	VEC(uint32_t) firsts;  /* each node's first edge; graph_link appends the total */

	VEC(uint32_t) targets;
	VEC(uint32_t) offsets; /* of each edge's field in its object, if `with_offsets` is set */
	bool with_offsets;
	VEC(struct graph_root) roots;
	struct class_ids ids;
	uint32_t objects;  /* how many nodes are objects; they come first, and heap.h adds more */
	uint64_t dangling; /* references that were left out, as they lead to no object */

	/* Only until graph_link. */
	VEC(uint64_t) references;
	struct moves moves;
};

/* Adds an event of the snapshot's GC cycle (see trace/snapshots.h). Ignores unrelated kinds. */
int graph_add_event(struct graph *graph, const struct dialect *dialect,
                    const struct mlpd_event *event, struct mlpd_error *error);

/* The fast path of graph_add_event, for events that are all heap objects. */
int graph_add_objects(struct graph *graph, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error);

/* Moves the arrays of `old` to a graph without objects, and frees `old`. Neither may be linked. */
void graph_reuse(struct graph *graph, struct graph *old);

/*
 * Turns addresses into nodes, on up to `jobs` threads. Of two objects at one address, the first
 * gets the references.
 */
int graph_link(struct graph *graph, unsigned jobs, struct mlpd_error *error);

/* Gives each object the label of its class, so that classes with the same name are merged. */
int graph_label(struct graph *graph, struct labels *labels, struct process *process,
                uint64_t time_ns, struct mlpd_error *error);

/* After graph_link: adds a node that is no object, and then each edge of that node. */
int graph_add_node(struct graph *graph, uint32_t label, struct mlpd_error *error);
int graph_add_edge(struct graph *graph, uint32_t target, struct mlpd_error *error);

static inline uint32_t graph_nodes(const struct graph *graph)
{
	return (uint32_t)graph->sizes.count;
}

/* Runs with `edge` as each index into `targets` that belongs to the node. */
#define graph_each_edge(edge, graph, node) \
	for (uint32_t edge = (graph)->firsts.items[node]; \
	     (edge) < (graph)->firsts.items[(node) + 1]; (edge)++)

/*
 * For a breadth-first search with `count` nodes in its queue: prefetches the edges of later nodes,
 * and what their targets have in `states`, an array by node.
 */
static ALWAYS_INLINE void graph_prefetch_queue(const struct graph *graph, const uint32_t *queue,
                                               size_t count, const void *states, size_t state_size)
{
	const uint32_t *firsts = graph->firsts.items, *targets = graph->targets.items;

	if (count <= 3 * ARRAY_AHEAD)
		return;
	__builtin_prefetch(&firsts[queue[3 * ARRAY_AHEAD]]);
	__builtin_prefetch(&targets[firsts[queue[2 * ARRAY_AHEAD]]]);
	graph_each_edge(edge, graph, queue[ARRAY_AHEAD])
		__builtin_prefetch((const char *)states + targets[edge] * state_size);
}

void graph_free(struct graph *graph);

#endif

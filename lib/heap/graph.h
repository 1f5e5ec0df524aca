/* One heap snapshot in flat arrays: its objects are the nodes, and their references the edges. */
#ifndef HEAP_GRAPH_H
#define HEAP_GRAPH_H

#include "base/compiler.h"
#include "heap/address_index.h"
#include "heap/array.h"
#include "heap/classes.h"
#include "heap/field_names.h"
#include "trace/moves.h"
#include "trace/snapshots.h"

struct graph_root {
	uint64_t object, address; /* as in struct mlpd_root */
	uint32_t kind, flags;
	uint32_t node; /* from graph_link on; NO_NODE if the snapshot has no such object */
};

/* What a graph keeps of its edges, besides their targets. */
enum graph_detail {
	DETAIL_NONE,
	DETAIL_NAMES,  /* of fields and of delegates' methods, if the snapshot has any */
	DETAIL_OFFSETS /* those names, and the offsets in any case */
};

/* All zero is empty. The arrays of the first group have an item for each node. */
struct graph {
	VEC(uint64_t) addresses, sizes;
	VEC(uint32_t) classes; /* numbers in `ids`, until graph_label makes them labels */
	VEC(uint32_t) firsts;  /* each node's first edge; graph_link appends the total */

	VEC(uint32_t) targets;
	VEC(uint32_t) offsets; /* of each edge's field in its object, if `with_offsets` is set */
	struct field_names names;
	enum graph_detail detail;
	bool with_offsets;
	VEC(struct graph_root) roots;
	struct class_ids ids;
	uint32_t objects;  /* how many nodes are objects; they come first, and heap.h adds more */
	uint64_t dangling; /* references that were left out, as they lead to no object */

	/* Only until graph_link. */
	VEC(uint64_t) references;
	struct moves moves;
};

static inline struct graph graph_with(enum graph_detail detail)
{
	return (struct graph){.detail = detail, .with_offsets = detail == DETAIL_OFFSETS};
}

/* Whether the event is one of SNAPSHOTS_KINDS, or an annotation for a graph of that detail. */
static inline bool graph_wants(enum graph_detail detail, const struct mlpd_event *event)
{
	return KIND_BIT(event->kind) & SNAPSHOTS_KINDS ||
	       (event->kind == MLPD_SYMBOL && detail &&
	        field_names_wants(annotation_read(event).kind));
}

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
int graph_add_edge(struct graph *graph, uint32_t target, name_label field,
                   struct mlpd_error *error);

static inline name_label graph_field(const struct graph *graph, uint32_t edge)
{
	return graph->names.methods ? graph->names.fields.items[edge] : 0;
}

static inline name_label graph_method(const struct graph *graph, uint32_t node)
{
	return graph->names.methods && node < graph->objects ? graph->names.methods[node] : 0;
}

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

/* Attaches the roots to an object graph, and finds the objects that no root reaches. */
#include "heap/heap.h"

#include <stdlib.h>

#include "base/error.h"
#include "heap/array.h"

#define NO_ROOT_LABEL "[no recorded root]"
#define TOP_LABEL "[heap]"

/* The values of heap.rooted while it is being filled. */
enum reach_mark {
	UNSEEN,
	ROOTED,
	SEEN, /* by the first search of the unrooted objects */
	HELD
};

_Static_assert(UNSEEN == false && ROOTED == true, "the marks end up as booleans");

struct root_edge {
	enum root_rank rank;
	uint32_t label, node;
	name_label field;
};

struct heap_builder {
	struct heap *heap;
	struct graph *graph;
	VEC(struct root_edge) root_edges;
	uint32_t *pending; /* has room for every object */
	struct mlpd_error *error;
};

/* Gives `mark` to every object that `object` reaches through objects with the `old` mark. */
static void mark_reachable(struct heap_builder *builder, uint32_t object, enum reach_mark old,
                           enum reach_mark mark)
{
	uint8_t *marks = builder->heap->rooted;
	size_t count = 0;

	if (marks[object] != old)
		return;
	marks[builder->pending[count++] = object] = (uint8_t)mark;
	for (size_t done = 0; done < count; done++) {
		uint32_t node = builder->pending[done];

		graph_prefetch_queue(builder->graph, &builder->pending[done], count - done, marks,
		                     sizeof(*marks));
		graph_each_edge(edge, builder->graph, node) {
			uint32_t target = builder->graph->targets.items[edge];

			if (marks[target] == old)
				marks[builder->pending[count++] = target] = (uint8_t)mark;
		}
	}
}

static int by_holder(const void *left, const void *right)
{
	const struct root_edge *a = left, *b = right;

	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);
	return a->label != b->label ? COMPARE(a->label, b->label) : COMPARE(a->node, b->node);
}

/* Fills the list of root edges, sorted and without duplicates, and marks what they reach. */
static bool list_rooted(struct heap_builder *builder, struct roots *roots, struct labels *labels,
                        struct process *process)
{
	size_t kept = 0;

	vec_each(root, &builder->graph->roots) {
		struct root_edge held = {.node = root->node};

		if (root->node == NO_NODE)
			continue;
		held.label = roots_label(roots, root, labels, process, &held.rank);
		if (held.label == NO_LABEL ||
		    (builder->graph->names.methods &&
		     !roots_name_field(roots, root, labels, process, &held.field)) ||
		    !vec_push(&builder->root_edges, held))
			return false;
	}
	vec_sort(&builder->root_edges, by_holder);
	vec_each(held, &builder->root_edges) {
		if ((kept && !by_holder(held, &builder->root_edges.items[kept - 1])) ||
		    (held->rank == RANK_WEAK && builder->heap->rooted[held->node]))
			continue;
		mark_reachable(builder, held->node, UNSEEN, ROOTED);
		builder->root_edges.items[kept++] = *held;
	}
	builder->root_edges.count = kept;
	return true;
}

/*
 * Picks entry points for the unrooted objects. No search of the first loop reaches the start of a
 * later search. So in reverse order, a start that is still not held is reachable only from its own
 * cycle.
 */
static bool list_unrooted(struct heap_builder *builder, uint32_t label)
{
	struct heap *heap = builder->heap;
	VEC(uint32_t) starts = {0};
	bool ok = label != NO_LABEL;

	for (uint32_t node = 0; ok && node < builder->graph->objects; node++) {
		if (heap->rooted[node] == UNSEEN) {
			ok = vec_push(&starts, node);
			mark_reachable(builder, node, UNSEEN, SEEN);
		}
	}
	while (ok && starts.count) {
		struct root_edge held = {
			.rank = RANK_NONE, .label = label, .node = starts.items[--starts.count]};

		if (heap->rooted[held.node] != HELD)
			ok = vec_push(&builder->root_edges, held);
		mark_reachable(builder, held.node, SEEN, HELD);
	}
	free(starts.items);
	for (uint32_t node = 0; node < builder->graph->objects; node++) {
		if (heap->rooted[node] != ROOTED) {
			heap->rooted[node] = false;
			heap->unrooted_objects++;
			heap->unrooted_bytes += builder->graph->sizes.items[node];
		}
	}
	return ok;
}

static int add_holders(struct heap_builder *builder, uint32_t top_label)
{
	struct graph *graph = builder->graph;
	size_t next = 0;

	for (enum root_rank rank = 0; rank < RANK_COUNT; rank++) {
		for (size_t first = next; next < builder->root_edges.count; next++) {
			const struct root_edge *held = &builder->root_edges.items[next];

			if (held->rank != rank)
				break;
			if ((next == first || held->label != held[-1].label) &&
			    graph_add_node(graph, held->label, builder->error) < 0)
				return -1;
			if (graph_add_edge(graph, held->node, held->field, builder->error) < 0)
				return -1;
		}
		builder->heap->rank_ends[rank] = graph_nodes(graph);
	}
	builder->heap->top = graph_nodes(graph);

	int result = graph_add_node(graph, top_label, builder->error);
	for (uint32_t node = graph->objects; result == 0 && node < builder->heap->top; node++)
		result = graph_add_edge(graph, node, 0, builder->error);
	return result;
}

int heap_attach(struct heap *heap, struct roots *roots, struct labels *labels,
                struct process *process, struct mlpd_error *error)
{
	size_t count = heap->graph.objects;
	struct heap_builder builder = {.heap = heap,
	                               .graph = &heap->graph,
	                               .pending = array_new(count, sizeof(uint32_t)),
	                               .error = error};
	uint32_t top_label = labels_add(labels, FRAME_REMARK, TOP_LABEL);

	heap->rooted = array_new(count, sizeof(*heap->rooted));

	bool ok = heap->rooted && builder.pending && top_label != NO_LABEL &&
	          list_rooted(&builder, roots, labels, process) &&
	          list_unrooted(&builder, labels_add(labels, FRAME_REMARK, NO_ROOT_LABEL));
	int result = ok ? add_holders(&builder, top_label) : error_memory(error);
	free(builder.root_edges.items);
	free(builder.pending);
	return result;
}

void heap_free(struct heap *heap)
{
	graph_free(&heap->graph);
	free(heap->rooted);
	*heap = (struct heap){0};
}

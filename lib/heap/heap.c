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

struct hold {
	enum root_rank rank;
	uint32_t label, node;
};

struct heap_builder {
	struct heap *heap;
	struct graph *graph;
	VEC(struct hold) holds;
	uint32_t *pending; /* has room for every object */
	struct mlpd_error *error;
};

/* Gives `mark` to every object that `object` reaches through objects with the `old` mark. */
static void flood(struct heap_builder *job, uint32_t object, enum reach_mark old,
                  enum reach_mark mark)
{
	uint8_t *marks = job->heap->rooted;
	size_t count = 0;

	if (marks[object] != old)
		return;
	marks[job->pending[count++] = object] = (uint8_t)mark;
	for (size_t done = 0; done < count; done++) {
		uint32_t node = job->pending[done];

		graph_each_edge(edge, job->graph, node) {
			uint32_t target = job->graph->targets.items[edge];

			if (marks[target] == old)
				marks[job->pending[count++] = target] = (uint8_t)mark;
		}
	}
}

static int by_holder(const void *left, const void *right)
{
	const struct hold *a = left, *b = right;

	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);
	return a->label != b->label ? COMPARE(a->label, b->label) : COMPARE(a->node, b->node);
}

/* Fills the list of root edges, sorted and without duplicates, and marks what they reach. */
static bool list_rooted(struct heap_builder *job, struct roots *roots, struct labels *labels,
                        struct process *process)
{
	size_t kept = 0;

	vec_each(root, &job->graph->roots) {
		struct hold hold = {.node = root->node};

		if (root->node == NO_NODE)
			continue;
		hold.label = roots_label(roots, root, labels, process, &hold.rank);
		if (hold.label == NO_LABEL || !vec_push(&job->holds, hold))
			return false;
	}
	vec_sort(&job->holds, by_holder);
	vec_each(hold, &job->holds) {
		if ((kept && !by_holder(hold, &job->holds.items[kept - 1])) ||
		    (hold->rank == RANK_WEAK && job->heap->rooted[hold->node]))
			continue;
		flood(job, hold->node, UNSEEN, ROOTED);
		job->holds.items[kept++] = *hold;
	}
	job->holds.count = kept;
	return true;
}

/*
 * Picks entry points for the unrooted objects. No search of the first loop reaches the start of a
 * later search. So in reverse order, a start that is still not held is reachable only from its own
 * cycle.
 */
static bool list_unrooted(struct heap_builder *job, uint32_t label)
{
	struct heap *heap = job->heap;
	VEC(uint32_t) starts = {0};
	bool ok = label != NO_LABEL;

	for (uint32_t node = 0; ok && node < job->graph->objects; node++) {
		if (heap->rooted[node] == UNSEEN) {
			ok = vec_push(&starts, node);
			flood(job, node, UNSEEN, SEEN);
		}
	}
	while (ok && starts.count) {
		struct hold hold = {
			.rank = RANK_NONE, .label = label, .node = starts.items[--starts.count]};

		if (heap->rooted[hold.node] != HELD)
			ok = vec_push(&job->holds, hold);
		flood(job, hold.node, SEEN, HELD);
	}
	free(starts.items);
	for (uint32_t node = 0; node < job->graph->objects; node++) {
		if (heap->rooted[node] != ROOTED) {
			heap->rooted[node] = false;
			heap->unrooted_objects++;
			heap->unrooted_bytes += job->graph->sizes.items[node];
		}
	}
	return ok;
}

static int add_holders(struct heap_builder *job, uint32_t top_label)
{
	struct graph *graph = job->graph;
	size_t next = 0;

	for (enum root_rank rank = 0; rank < RANK_COUNT; rank++) {
		for (size_t first = next; next < job->holds.count; next++) {
			const struct hold *hold = &job->holds.items[next];

			if (hold->rank != rank)
				break;
			if ((next == first || hold->label != hold[-1].label) &&
			    graph_add_node(graph, hold->label, job->error) < 0)
				return -1;
			if (graph_add_edge(graph, hold->node, job->error) < 0)
				return -1;
		}
		job->heap->rank_ends[rank] = graph_nodes(graph);
	}
	job->heap->top = graph_nodes(graph);

	int result = graph_add_node(graph, top_label, job->error);
	for (uint32_t node = graph->objects; result == 0 && node < job->heap->top; node++)
		result = graph_add_edge(graph, node, job->error);
	return result;
}

int heap_attach(struct heap *heap, struct roots *roots, struct labels *labels,
                struct process *process, struct mlpd_error *error)
{
	size_t count = heap->graph.objects;
	struct heap_builder job = {.heap = heap,
	                           .graph = &heap->graph,
	                           .pending = array_new(count, sizeof(uint32_t)),
	                           .error = error};
	uint32_t top_label = labels_add(labels, LABEL_REMARK, TOP_LABEL);

	heap->rooted = array_new(count, sizeof(*heap->rooted));

	bool ok = heap->rooted && job.pending && top_label != NO_LABEL &&
	          list_rooted(&job, roots, labels, process) &&
	          list_unrooted(&job, labels_add(labels, LABEL_REMARK, NO_ROOT_LABEL));
	int result = ok ? add_holders(&job, top_label) : error_memory(error);
	free(job.holds.items);
	free(job.pending);
	return result;
}

void heap_free(struct heap *heap)
{
	graph_free(&heap->graph);
	free(heap->rooted);
	*heap = (struct heap){0};
}

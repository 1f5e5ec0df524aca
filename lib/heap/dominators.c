/*
 * Finds dominators by the SEMI-NCA algorithm, with loops in place of recursion. A "vertex" is a
 * node's preorder number in a depth-first search. The semidominator of a vertex P is the earliest
 * vertex with a path to P that passes only vertices later than P. The immediate dominator of P is
 * the latest dominator of its parent in the search that is no later than its semidominator.
 */
#include "heap/dominators.h"

#include <stdlib.h>

#include "base/error.h"
#include "heap/array.h"
#include "heap/forest.h"

/* The fields share a cache line, since each edge to the node needs both. */
struct visit {
	uint32_t number;  /* 1 + the node's vertex, or 0 */
	uint32_t sources; /* first how many edges lead here, then where the next one is listed */
};

/* A vertex on the search's current path, and its edges that are still to be followed. */
struct search_frame {
	uint32_t vertex, edge, end;
};

/* The edges, backwards. */
struct predecessors {
	uint32_t *firsts; /* by vertex: an index into `sources` */
	uint32_t *sources;
};

/* With these pointers, a walk up the dominator tree takes a logarithmic number of steps. */
struct jump {
	uint32_t ancestor, distance;
};

/* Fills in the tree's nodes and count, and its parents with those of the search. */
static bool search_depth_first(struct dominators *tree, const struct graph *graph, uint32_t top,
                               struct visit *visits)
{
	const uint32_t *firsts = graph->firsts.items, *targets = graph->targets.items;
	struct search_frame *stack = array_new(graph_nodes(graph), sizeof(*stack));
	uint32_t count = 1, depth = 1;

	if (!stack)
		return false;
	tree->nodes[0] = top;
	visits[top].number = 1;
	stack[0] = (struct search_frame){0, firsts[top], firsts[top + 1]};
	while (depth) {
		struct search_frame frame = stack[--depth];

		if (depth >= 2 * ARRAY_AHEAD) {
			__builtin_prefetch(&targets[stack[depth - 2 * ARRAY_AHEAD].edge]);
			__builtin_prefetch(&visits[targets[stack[depth - ARRAY_AHEAD].edge]]);
		}
		while (frame.edge < frame.end) {
			uint32_t node = targets[frame.edge++];

			__builtin_prefetch(&firsts[node]);
			visits[node].sources++;
			if (visits[node].number)
				continue;
			if (frame.edge < frame.end)
				stack[depth++] = frame;
			tree->nodes[count] = node;
			tree->parents[count] = frame.vertex;
			frame = (struct search_frame){count, firsts[node], firsts[node + 1]};
			visits[node].number = ++count;
		}
	}
	tree->count = count;
	free(stack);
	return true;
}

static void reverse_edges(struct predecessors *edges, const struct dominators *tree,
                          const struct graph *graph, struct visit *visits)
{
	const uint32_t *targets = graph->targets.items;
	size_t total = graph->targets.count;

	for (uint32_t vertex = 0; vertex < tree->count; vertex++) {
		struct visit *visit = &visits[tree->nodes[vertex]];

		if (tree->count - vertex > ARRAY_AHEAD)
			__builtin_prefetch(&visits[tree->nodes[vertex + ARRAY_AHEAD]]);
		edges->firsts[vertex + 1] = edges->firsts[vertex] + visit->sources;
		visit->sources = edges->firsts[vertex];
	}
	for (uint32_t node = 0; node < graph_nodes(graph); node++) {
		uint32_t number = visits[node].number;

		if (!number)
			continue;
		graph_each_edge(edge, graph, node) {
			if (total - edge > 2 * ARRAY_AHEAD) {
				__builtin_prefetch(&visits[targets[edge + 2 * ARRAY_AHEAD]]);
				__builtin_prefetch(
					&edges->sources[visits[targets[edge + ARRAY_AHEAD]]
				                                .sources]);
			}
			edges->sources[visits[targets[edge]].sources++] = number - 1;
		}
	}
}

static bool list_predecessors(struct predecessors *edges, struct dominators *tree,
                              const struct graph *graph, uint32_t top)
{
	struct visit *visits = array_new(graph_nodes(graph), sizeof(*visits));
	bool ok = visits && search_depth_first(tree, graph, top, visits);

	if (ok) {
		edges->firsts = array_new(tree->count, sizeof(*edges->firsts));
		edges->sources = array_new(graph->targets.count, sizeof(*edges->sources));
		ok = edges->firsts && edges->sources;
	}
	if (ok)
		reverse_edges(edges, tree, graph, visits);
	free(visits);
	return ok;
}

/* Overwrites `firsts` with the semidominator of each vertex, one place further on. */
static bool find_semidominators(struct predecessors *edges, const struct dominators *tree)
{
	struct forest_vertex *forest = array_new(tree->count, sizeof(*forest));
	const uint32_t *sources = edges->sources;

	if (!forest)
		return false;
	for (uint32_t vertex = tree->count - 1; vertex; vertex--) {
		uint32_t parent = tree->parents[vertex], semi = parent;

		for (uint32_t i = edges->firsts[vertex + 1]; i-- > edges->firsts[vertex];) {
			uint32_t earliest =
				sources[i] > vertex ? forest_eval(forest, sources[i]) : sources[i];

			if (i >= 2 * ARRAY_AHEAD) {
				__builtin_prefetch(
					&forest[MAX(sources[i - 2 * ARRAY_AHEAD], vertex)]);
				__builtin_prefetch(
					&forest[forest[MAX(sources[i - ARRAY_AHEAD], vertex)]
				                        .ancestor]);
			}
			semi = MIN(semi, earliest);
		}
		edges->firsts[vertex + 1] = semi;
		forest_link(forest, parent, vertex, semi);
	}
	free(forest);
	return true;
}

/* Turns the parents in the search into immediate dominators. */
static bool climb_to_dominators(struct dominators *tree, const uint32_t *semis)
{
	struct jump *jumps = array_new(tree->count, sizeof(*jumps));

	if (!jumps)
		return false;
	for (uint32_t vertex = 1; vertex < tree->count; vertex++) {
		uint32_t parent = tree->parents[vertex], semi = semis[vertex];

		while (parent > semi)
			parent = jumps[parent].ancestor > semi ? jumps[parent].ancestor
			                                       : tree->parents[parent];
		tree->parents[vertex] = parent;

		/* Two jumps of one length merge, as do the digits of a skew binary number. */
		struct jump first = jumps[parent], second = jumps[first.ancestor];
		jumps[vertex] = first.distance == second.distance
		                        ? (struct jump){second.ancestor, 2 * first.distance + 1}
		                        : (struct jump){parent, 1};
	}
	free(jumps);
	return true;
}

static bool build_tree(struct dominators *tree, const struct graph *graph, uint32_t top)
{
	struct predecessors edges = {0};
	bool ok = list_predecessors(&edges, tree, graph, top) && find_semidominators(&edges, tree);

	free(edges.sources);
	ok = ok && climb_to_dominators(tree, edges.firsts + 1);
	free(edges.firsts);
	return ok;
}

int dominators_find(struct dominators *dominators, const struct graph *graph, uint32_t top,
                    struct mlpd_error *error)
{
	*dominators =
		(struct dominators){.nodes = array_new(graph_nodes(graph), sizeof(uint32_t)),
	                            .parents = array_new(graph_nodes(graph), sizeof(uint32_t))};
	if (!dominators->nodes || !dominators->parents || !build_tree(dominators, graph, top))
		return error_memory(error);

	uint64_t *retained = dominators->retained = array_new(dominators->count, sizeof(*retained));
	if (!retained)
		return error_memory(error);
	for (uint32_t vertex = dominators->count; vertex--;) {
		if (vertex >= ARRAY_AHEAD)
			__builtin_prefetch(
				&graph->sizes.items[dominators->nodes[vertex - ARRAY_AHEAD]]);
		retained[vertex] += graph->sizes.items[dominators->nodes[vertex]];
		if (vertex)
			retained[dominators->parents[vertex]] += retained[vertex];
	}
	return 0;
}

void dominators_free(struct dominators *dominators)
{
	free(dominators->nodes);
	free(dominators->parents);
	free(dominators->retained);
	*dominators = (struct dominators){0};
}

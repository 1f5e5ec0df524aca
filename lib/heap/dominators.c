/*
 * Finds dominators by Lengauer and Tarjan's algorithm with path compression, and with loops in
 * place of recursion. A "vertex" is a node's preorder number in a depth-first search. The
 * semidominator of a vertex P is the earliest vertex with a path to P that passes only vertices
 * later than P.
 */
#include "heap/dominators.h"

#include <stdlib.h>

#include "base/error.h"
#include "heap/array.h"

#define AHEAD 16 /* how many edges ahead the links are prefetched */

/* Links a vertex to an ancestor: at first its parent in the search, later a higher ancestor. */
struct link {
	uint32_t ancestor;
	uint32_t best; /* the vertex with the earliest semidominator, on the path to the ancestor */
	uint32_t semi; /* the semidominator of `best` */
};

struct dominator_search {
	const struct graph *graph;
	struct dominators *tree;
	uint32_t *vertices;         /* by node: 1 + its vertex, or 0 */
	uint32_t *firsts, *sources; /* the edges, backwards */
	struct link *links;
	uint32_t *semis;

	uint32_t *buckets; /* lists of vertices by semidominator, linked through tree->parents */
	uint32_t *stack;
};

static uint32_t *new_array(size_t count)
{
	return array_new(count, sizeof(uint32_t));
}

static void number_nodes(struct dominator_search *search, uint32_t top)
{
	const uint32_t *firsts = search->graph->firsts.items,
		       *targets = search->graph->targets.items;
	uint32_t *nodes = search->tree->nodes,
		 *edges = search->semis; /* the next edge of each vertex */
	uint32_t count = 1, vertex = 0;

	nodes[0] = top;
	edges[0] = firsts[top];
	search->vertices[top] = 1;
	while (vertex || edges[0] < firsts[top + 1]) {
		if (edges[vertex] == firsts[nodes[vertex] + 1]) {
			vertex = search->links[vertex].ancestor;
			continue;
		}

		uint32_t node = targets[edges[vertex]++];
		if (search->vertices[node])
			continue;
		search->links[count].ancestor = vertex;
		vertex = count++;
		search->vertices[node] = count;
		nodes[vertex] = node;
		edges[vertex] = firsts[node];
	}
	search->tree->count = count;
}

static void reverse_edges(struct dominator_search *search)
{
	const struct graph *graph = search->graph;
	uint32_t count = search->tree->count;

	for (uint32_t vertex = 0; vertex < count; vertex++)
		graph_each_edge(edge, graph, search->tree->nodes[vertex])
			search->firsts[search->vertices[graph->targets.items[edge]] - 1]++;
	for (uint32_t vertex = 0; vertex < count; vertex++)
		search->firsts[vertex + 1] += search->firsts[vertex];
	for (uint32_t vertex = 0; vertex < count; vertex++)
		graph_each_edge(edge, graph, search->tree->nodes[vertex])
			search->sources
				[--search->firsts[search->vertices[graph->targets.items[edge]] -
			                          1]] = vertex;
}

/* Path compression: moves the link of `vertex` past all its ancestors later than `current`. */
static inline const struct link *compress_path(struct dominator_search *search, uint32_t vertex,
                                               uint32_t current)
{
	struct link *links = search->links;
	size_t depth = 0;

	for (uint32_t at = vertex; links[at].ancestor > current; at = links[at].ancestor)
		search->stack[depth++] = at;
	while (depth) {
		struct link *link = &links[search->stack[--depth]];
		const struct link *above = &links[link->ancestor];

		if (above->semi < link->semi)
			*link = *above;
		else
			link->ancestor = above->ancestor;
	}
	return &links[vertex];
}

/* Gives each vertex in the bucket its dominator, or an earlier vertex with the same dominator. */
static void resolve_bucket(struct dominator_search *search, uint32_t current)
{
	uint32_t *parents = search->tree->parents;

	for (uint32_t vertex = search->buckets[current], next; vertex; vertex = next) {
		const struct link *link = compress_path(search, vertex, current);

		next = parents[vertex];
		parents[vertex] = link->semi < current ? link->best : current;
	}
}

static void find_parents(struct dominator_search *search)
{
	uint32_t count = search->tree->count, *semis = search->semis,
		 *parents = search->tree->parents;

	for (uint32_t current = count - 1; current; current--) {
		resolve_bucket(search, current);
		semis[current] = current;
		for (uint32_t i = search->firsts[current]; i < search->firsts[current + 1]; i++) {
			uint32_t source = search->sources[i];
			uint32_t semi = source > current
			                        ? compress_path(search, source, current)->semi
			                        : source;

			if (i >= AHEAD)
				__builtin_prefetch(&search->links[search->sources[i - AHEAD]]);
			if (semi < semis[current])
				semis[current] = semi;
		}
		search->links[current].best = current;
		search->links[current].semi = semis[current];
		parents[current] = search->buckets[semis[current]];
		search->buckets[semis[current]] = current;
	}
	resolve_bucket(search, 0);
	for (uint32_t vertex = 1; vertex < count; vertex++)
		if (parents[vertex] != semis[vertex])
			parents[vertex] = parents[parents[vertex]];
}

static bool build_tree(struct dominators *tree, const struct graph *graph, uint32_t top)
{
	size_t count = graph_nodes(graph);
	struct dominator_search search = {.graph = graph,
	                                  .tree = tree,
	                                  .vertices = new_array(count),
	                                  .firsts = new_array(count),
	                                  .sources = new_array(graph->targets.count),
	                                  .links = array_new(count, sizeof(struct link)),
	                                  .semis = new_array(count),
	                                  .buckets = new_array(count)};
	bool ok = search.vertices && search.firsts && search.sources && search.links &&
	          search.semis && search.buckets;

	if (ok) {
		number_nodes(&search, top);
		reverse_edges(&search);
		search.stack = search.vertices; /* `vertices` is no longer needed */
		find_parents(&search);
	}
	free(search.vertices);
	free(search.firsts);
	free(search.sources);
	free(search.links);
	free(search.semis);
	free(search.buckets);
	return ok;
}

int dominators_find(struct dominators *dominators, const struct graph *graph, uint32_t top,
                    struct mlpd_error *error)
{
	*dominators = (struct dominators){.nodes = new_array(graph_nodes(graph)),
	                                  .parents = new_array(graph_nodes(graph))};
	if (!dominators->nodes || !dominators->parents || !build_tree(dominators, graph, top))
		return error_memory(error);

	uint64_t *retained = dominators->retained = array_new(dominators->count, sizeof(*retained));
	if (!retained)
		return error_memory(error);
	for (uint32_t vertex = dominators->count; vertex--;) {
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

/*
 * Finds dominators by Lengauer and Tarjan's algorithm with path compression, and with loops in
 * place of recursion. A node's "place" is its preorder number in a depth-first search. The
 * semidominator of a place P is the earliest place with a path to P that passes only places later
 * than P.
 */
#include "heap/dominators.h"

#include <stdlib.h>

#include "base/error.h"
#include "heap/array.h"

#define AHEAD 16 /* how many edges ahead the links are prefetched */

/* Links a place to an ancestor: at first its parent in the search, later a higher ancestor. */
struct link {
	uint32_t ancestor;
	uint32_t best; /* the place with the earliest semidominator, on the path to the ancestor */
	uint32_t semi; /* the semidominator of `best` */
};

struct dominator_search {
	const struct graph *graph;
	struct dominators *tree;
	uint32_t *places;           /* by node: 1 + its place, or 0 */
	uint32_t *firsts, *sources; /* the edges, backwards */
	struct link *links;
	uint32_t *semis;

	uint32_t *buckets; /* lists of places by semidominator, linked through tree->parents */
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
		 *edges = search->semis; /* the next edge of each place */
	uint32_t count = 1, place = 0;

	nodes[0] = top;
	edges[0] = firsts[top];
	search->places[top] = 1;
	while (place || edges[0] < firsts[top + 1]) {
		if (edges[place] == firsts[nodes[place] + 1]) {
			place = search->links[place].ancestor;
			continue;
		}

		uint32_t node = targets[edges[place]++];
		if (search->places[node])
			continue;
		search->links[count].ancestor = place;
		place = count++;
		search->places[node] = count;
		nodes[place] = node;
		edges[place] = firsts[node];
	}
	search->tree->count = count;
}

static void reverse_edges(struct dominator_search *search)
{
	const struct graph *graph = search->graph;
	uint32_t count = search->tree->count;

	for (uint32_t place = 0; place < count; place++)
		graph_each_edge(edge, graph, search->tree->nodes[place])
			search->firsts[search->places[graph->targets.items[edge]] - 1]++;
	for (uint32_t place = 0; place < count; place++)
		search->firsts[place + 1] += search->firsts[place];
	for (uint32_t place = 0; place < count; place++)
		graph_each_edge(edge, graph, search->tree->nodes[place])
			search->sources
				[--search->firsts[search->places[graph->targets.items[edge]] - 1]] =
				place;
}

/* Path compression: moves the link of `place` past all its ancestors later than `current`. */
static inline const struct link *compress_path(struct dominator_search *search, uint32_t place,
                                               uint32_t current)
{
	struct link *links = search->links;
	size_t depth = 0;

	for (uint32_t at = place; links[at].ancestor > current; at = links[at].ancestor)
		search->stack[depth++] = at;
	while (depth) {
		struct link *link = &links[search->stack[--depth]];
		const struct link *above = &links[link->ancestor];

		if (above->semi < link->semi)
			*link = *above;
		else
			link->ancestor = above->ancestor;
	}
	return &links[place];
}

/* Gives each place in the bucket its dominator, or an earlier place with the same dominator. */
static void resolve_bucket(struct dominator_search *search, uint32_t current)
{
	uint32_t *parents = search->tree->parents;

	for (uint32_t place = search->buckets[current], next; place; place = next) {
		const struct link *link = compress_path(search, place, current);

		next = parents[place];
		parents[place] = link->semi < current ? link->best : current;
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
	for (uint32_t place = 1; place < count; place++)
		if (parents[place] != semis[place])
			parents[place] = parents[parents[place]];
}

static bool build_tree(struct dominators *tree, const struct graph *graph, uint32_t top)
{
	size_t count = graph_nodes(graph);
	struct dominator_search search = {.graph = graph,
	                                  .tree = tree,
	                                  .places = new_array(count),
	                                  .firsts = new_array(count),
	                                  .sources = new_array(graph->targets.count),
	                                  .links = array_new(count, sizeof(struct link)),
	                                  .semis = new_array(count),
	                                  .buckets = new_array(count)};
	bool ok = search.places && search.firsts && search.sources && search.links &&
	          search.semis && search.buckets;

	if (ok) {
		number_nodes(&search, top);
		reverse_edges(&search);
		search.stack = search.places; /* `places` is no longer needed */
		find_parents(&search);
	}
	free(search.places);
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
	for (uint32_t place = dominators->count; place--;) {
		retained[place] += graph->sizes.items[dominators->nodes[place]];
		if (place)
			retained[dominators->parents[place]] += retained[place];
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

/* Finds the shortest retention paths by a breadth-first search from the roots. */
#include "heap/paths.h"

#include <stdlib.h>

#include "base/error.h"
#include "heap/array.h"

struct path_search {
	const struct heap *heap;
	uint32_t *queue;
	uint32_t count;
	uint32_t *parents;  /* by node; NO_NODE until the node is reached */
	name_label *fields; /* by node: the parent's field that holds it; NULL without names */
	uint32_t *ends; /* by node: first whether a path uses it, then its node in the path tree */
};

static void reach_all(struct path_search *s)
{
	const struct graph *graph = &s->heap->graph;
	uint32_t holder = graph->objects, done = 0;

	memset(s->parents, 0xff, graph_nodes(graph) * sizeof(*s->parents));
	for (enum root_rank rank = 0; rank < RANK_COUNT; rank++) {
		for (; holder < s->heap->rank_ends[rank]; holder++)
			s->parents[s->queue[s->count++] = holder] = s->heap->top;
		for (; done < s->count; done++) {
			uint32_t node = s->queue[done];

			graph_prefetch_queue(graph, &s->queue[done], s->count - done, s->parents,
			                     sizeof(*s->parents));
			graph_each_edge(edge, graph, node) {
				uint32_t target = graph->targets.items[edge];

				if (s->parents[target] != NO_NODE)
					continue;
				s->parents[s->queue[s->count++] = target] = node;
				if (s->fields)
					s->fields[target] = graph_field(graph, edge);
			}
		}
	}
}

static bool merge_paths(struct path_search *s, const struct map *set, struct path_tree *tree)
{
	const struct graph *graph = &s->heap->graph;

	for (uint32_t i = s->count; i--;) {
		uint32_t node = s->queue[i];

		if (s->ends[node] || map_get(set, graph->classes.items[node]))
			s->ends[node] = s->ends[s->parents[node]] = true;
	}
	s->ends[s->heap->top] = CALLTREE_ROOT;
	for (uint32_t i = 0; i < s->count; i++) {
		uint32_t node = s->queue[i];

		if (!s->ends[node])
			continue;

		struct path_step step = {graph->classes.items[node],
		                         s->fields ? s->fields[node] : 0,
		                         graph_method(graph, node)};
		s->ends[node] = path_tree_step(tree, s->ends[s->parents[node]], step);
		if (!s->ends[node])
			return false;
		tree->tree.nodes.items[s->ends[node]].count += node < graph->objects;
		tree->tree.nodes.items[s->ends[node]].amount += graph->sizes.items[node];
	}
	return true;
}

/* Ties go to the path that the search met first, which has the better root or fewer steps. */
static int by_bytes(const void *left, const void *right, void *all)
{
	const uint32_t *a = left, *b = right;
	const struct node *nodes = all;

	return nodes[*a].amount != nodes[*b].amount ? COMPARE(nodes[*b].amount, nodes[*a].amount)
	                                            : COMPARE(*a, *b);
}

static bool rank_ends(struct paths *paths, const struct map *set)
{
	struct node *nodes = paths->tree.tree.nodes.items;

	for (uint32_t i = 1; i < paths->tree.tree.nodes.count; i++) {
		if (!nodes[i].count || !map_get(set, paths->tree.all.items[i].step.label))
			continue;
		if (!vec_push(&paths->ends, i))
			return false;
		paths->count += nodes[i].count;
		paths->bytes += nodes[i].amount;
	}
	if (paths->ends.count)
		qsort_r(paths->ends.items, paths->ends.count, sizeof(uint32_t), by_bytes, nodes);
	return true;
}

int paths_find(struct paths *paths, const struct heap *heap, const struct map *set,
               struct labels *labels, struct mlpd_error *error)
{
	size_t count = graph_nodes(&heap->graph);
	struct path_search search = {.heap = heap,
	                             .queue = array_new(count, sizeof(uint32_t)),
	                             .parents = array_new(count, sizeof(uint32_t)),
	                             .ends = array_new(count, sizeof(uint32_t))};

	*paths = (struct paths){0};
	if (heap->graph.names.methods)
		search.fields = array_new(count, sizeof(*search.fields));

	bool ok = search.queue && search.parents && search.ends &&
	          (search.fields || !heap->graph.names.methods) &&
	          path_tree_init(&paths->tree, labels);
	if (ok) {
		reach_all(&search);
		ok = merge_paths(&search, set, &paths->tree);
	}
	if (ok)
		ok = rank_ends(paths, set);
	free(search.queue);
	free(search.parents);
	free(search.fields);
	free(search.ends);
	return ok ? 0 : error_memory(error);
}

void paths_free(struct paths *paths)
{
	path_tree_free(&paths->tree);
	free(paths->ends.items);
	*paths = (struct paths){0};
}

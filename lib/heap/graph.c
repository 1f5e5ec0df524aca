/* Builds the object graph of a snapshot from heap events. */
#include "heap/graph.h"

#include <stdlib.h>

#include "base/error.h"

#define MAX_ITEMS (UINT32_MAX - 2) /* of nodes, and of edges */

static int error_too_large(struct mlpd_error *error)
{
	return error_set(error, MLPD_ERROR_LIMIT, 0,
	                 "a snapshot can have at most %u objects, and as many references",
	                 MAX_ITEMS);
}

static int make_room(struct graph *graph, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error)
{
	size_t nodes = graph->objects + count, edges = graph->references.count;

	for (size_t i = 0; i < count; i++)
		edges += events[i].heap_object.count;
	if (nodes > MAX_ITEMS || edges > MAX_ITEMS)
		return error_too_large(error);
	if (!array_reserve(&graph->addresses, nodes) || !array_reserve(&graph->sizes, nodes) ||
	    !array_reserve(&graph->classes, nodes) || !array_reserve(&graph->firsts, nodes) ||
	    !array_reserve(&graph->references, edges) ||
	    (graph->with_offsets && !array_reserve(&graph->offsets, edges)))
		return error_memory(error);
	return 0;
}

int graph_add_objects(struct graph *graph, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	uint32_t node = graph->objects, edge = (uint32_t)graph->references.count;

	if (make_room(graph, events, count, error) < 0)
		return -1;
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		const struct mlpd_heap_object object = e->heap_object;

		if (object.size) {
			graph->classes.items[node] = classes_number(&graph->ids, &e->heap_object);
			if (graph->classes.items[node] == NO_CLASS)
				return error_memory(error);
			graph->addresses.items[node] = object.object;
			graph->sizes.items[node] = object.size;
			graph->firsts.items[node++] = edge;
		} else if (!node || graph->addresses.items[node - 1] != object.object) {
			graph->dangling += object.count;
			continue;
		}
		for (size_t i = 0; i < object.count; i++, edge++) {
			uint64_t offset = object.references[i].offset;

			graph->references.items[edge] = object.references[i].object;
			if (graph->with_offsets)
				graph->offsets.items[edge] = (uint32_t)MIN(offset, UINT32_MAX);
		}
	}
	graph->objects = node;
	graph->addresses.count = graph->sizes.count = node;
	graph->classes.count = graph->firsts.count = node;
	graph->references.count = edge;
	return 0;
}

static bool add_roots(struct graph *graph, const struct mlpd_roots *roots)
{
	for (size_t i = 0; i < roots->count; i++) {
		const struct mlpd_root *root = &roots->items[i];
		struct graph_root copy = {.object = root->object,
		                          .address = root->address,
		                          .kind = root->kind,
		                          .flags = root->flags,
		                          .node = NO_NODE};

		if (!vec_push(&graph->roots, copy))
			return false;
	}
	return true;
}

/* Offsets are kept from the first name on. No reference before that is in a named field. */
static bool add_name(struct graph *graph, const struct mlpd_event *event)
{
	size_t edges = graph->references.count;

	if (!graph->with_offsets) {
		if (!array_reserve(&graph->offsets, edges + 1))
			return false;
		memset(graph->offsets.items, 0, edges * sizeof(*graph->offsets.items));
		graph->with_offsets = true;
	}
	return field_names_add(&graph->names, annotation_read(event), graph->objects);
}

int graph_add_event(struct graph *graph, const struct dialect *dialect,
                    const struct mlpd_event *event, struct mlpd_error *error)
{
	bool ok = true;

	if (event->kind == MLPD_HEAP_OBJECT)
		return graph_add_objects(graph, event, 1, error);
	if (event->kind == MLPD_ROOTS)
		ok = add_roots(graph, &event->roots);
	else if (event->kind == MLPD_SYMBOL)
		ok = add_name(graph, event);
	else if (event->kind == MLPD_GC_MOVES && !dialect_has(dialect, HAS_MOVED_ROOTS))
		ok = moves_add(&graph->moves, event->moves.items, event->moves.count);
	return ok ? 0 : error_memory(error);
}

void graph_reuse(struct graph *graph, struct graph *old)
{
#define SWAP_EMPTIED(field) \
	do { \
		__typeof__(graph->field) own = graph->field; \
		graph->field = old->field; \
		graph->field.count = 0; \
		old->field = own; \
	} while (0)
	SWAP_EMPTIED(addresses);
	SWAP_EMPTIED(sizes);
	SWAP_EMPTIED(classes);
	SWAP_EMPTIED(firsts);
	SWAP_EMPTIED(offsets);
	SWAP_EMPTIED(references);
#undef SWAP_EMPTIED
	graph_free(old);
}

static void drop_dangling_edges(struct graph *graph)
{
	uint32_t *targets = graph->targets.items, kept = 0, next = 0;

	for (uint32_t node = 0; node < graph->objects; node++) {
		for (; next < graph->firsts.items[node + 1]; next++) {
			if (targets[next] == NO_NODE)
				continue;
			if (graph->with_offsets)
				graph->offsets.items[kept] = graph->offsets.items[next];
			targets[kept++] = targets[next];
		}
		graph->firsts.items[node + 1] = kept;
	}
	graph->targets.count = kept;
	graph->dangling += next - kept;
}

static bool link_references(struct graph *graph, const struct address_index *index, unsigned jobs)
{
	uint32_t total = (uint32_t)graph->references.count;

	graph->targets.items = array_new(total, sizeof(uint32_t));
	if (!graph->targets.items || !vec_push(&graph->firsts, total))
		return false;
	graph->targets.count = graph->targets.capacity = total;
	if (address_index_find_all(index, graph->references.items, graph->targets.items, total,
	                           jobs))
		drop_dangling_edges(graph);
	return true;
}

static bool link_roots(struct graph *graph, const struct address_index *index)
{
	struct map ends = {0};
	bool ok = !graph->roots.count || moves_link(&ends, &graph->moves, true);

	vec_each(root, &graph->roots)
		root->node = address_index_find(index, moves_follow(&ends, root->object));
	map_free(&ends);
	return ok;
}

int graph_link(struct graph *graph, unsigned jobs, struct mlpd_error *error)
{
	struct address_index index;
	bool ok = address_index_init(&index, graph->addresses.items, graph->objects) &&
	          link_references(graph, &index, jobs) && link_roots(graph, &index);

	free(index.slots);
	free(graph->references.items);
	free(graph->moves.all.items);
	graph->references.items = NULL;
	graph->moves.all.items = NULL;
	return ok ? 0 : error_memory(error);
}

int graph_label(struct graph *graph, struct labels *labels, struct process *process,
                uint64_t time_ns, struct mlpd_error *error)
{
	uint32_t *found = field_names_label(graph, labels, process, time_ns)
	                          ? classes_label(&graph->ids, labels, process, time_ns)
	                          : NULL;

	if (!found)
		return error_memory(error);
	vec_each(number, &graph->classes)
		*number = found[*number];
	free(found);
	return 0;
}

int graph_add_node(struct graph *graph, uint32_t label, struct mlpd_error *error)
{
	if (graph_nodes(graph) == MAX_ITEMS)
		return error_too_large(error);
	if (!vec_push(&graph->addresses, 0) || !vec_push(&graph->sizes, 0) ||
	    !vec_push(&graph->classes, label) ||
	    !vec_push(&graph->firsts, (uint32_t)graph->targets.count))
		return error_memory(error);
	return 0;
}

int graph_add_edge(struct graph *graph, uint32_t target, name_label field, struct mlpd_error *error)
{
	if (graph->targets.count == MAX_ITEMS)
		return error_too_large(error);
	if (!vec_push(&graph->targets, target) ||
	    (graph->names.methods && !vec_push(&graph->names.fields, field)))
		return error_memory(error);
	graph->firsts.items[graph_nodes(graph)]++;
	return 0;
}

void graph_free(struct graph *graph)
{
	free(graph->addresses.items);
	free(graph->sizes.items);
	free(graph->classes.items);
	free(graph->firsts.items);
	free(graph->targets.items);
	free(graph->offsets.items);
	free(graph->roots.items);
	free(graph->references.items);
	free(graph->moves.all.items);
	field_names_free(&graph->names);
	classes_free(&graph->ids);
	*graph = (struct graph){0};
}

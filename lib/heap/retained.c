/* Adds retained sizes up by class, from the dominator tree. */
#include "heap/retained.h"

#include <stdlib.h>

#include "base/error.h"
#include "heap/array.h"

#define SHARED_LABEL "[several roots]"

static struct class_sizes *sizes_of(struct class_table *table, uint32_t label, bool as_base)
{
	return as_base ? &table->rows.items[label].base : &table->rows.items[label].now;
}

static bool count_objects(struct class_table *table, const struct heap *heap, bool as_base)
{
	for (uint32_t node = 0; node < heap->graph.objects; node++) {
		uint32_t label = heap->graph.classes.items[node];

		while (table->rows.count <= label) {
			struct class_row row = {.label = (uint32_t)table->rows.count};

			if (!vec_push(&table->rows, row))
				return false;
		}

		struct class_sizes *sizes = sizes_of(table, label, as_base);
		sizes->count++;
		sizes->bytes += heap->graph.sizes.items[node];
		sizes->unrooted += !heap->rooted[node];
	}
	return true;
}

/* Lists the vertices of the dominator tree in its own preorder, and their subtree sizes. */
static void list_preorder(const struct dominators *tree, uint32_t *preorder, uint32_t *sizes,
                          uint32_t *next)
{
	for (uint32_t vertex = tree->count - 1; vertex; vertex--)
		sizes[tree->parents[vertex]] += sizes[vertex] + 1;
	next[0] = 1;
	for (uint32_t vertex = 1; vertex < tree->count; vertex++) {
		uint32_t at = next[tree->parents[vertex]];

		next[tree->parents[vertex]] += sizes[vertex] + 1;
		next[vertex] = at + 1;
		preorder[at] = vertex;
	}
}

int retained_tabulate(struct class_table *table, const struct heap *heap,
                      const struct dominators *dominators, bool as_base, struct mlpd_error *error)
{
	if (!count_objects(table, heap, as_base))
		return error_memory(error);

	uint32_t *preorder = array_new(dominators->count, sizeof(*preorder));
	uint32_t *sizes = array_new(dominators->count, sizeof(*sizes));
	uint32_t *next = array_new(dominators->count, sizeof(*next));
	/* By label: the preorder position up to which an object of the class dominates. */
	uint32_t *covered = calloc(table->rows.count + 1, sizeof(*covered));
	bool ok = preorder && sizes && next && covered;

	if (ok)
		list_preorder(dominators, preorder, sizes, next);
	for (uint32_t at = 1; ok && at < dominators->count; at++) {
		uint32_t vertex = preorder[at], node = dominators->nodes[vertex];
		uint32_t label = heap->graph.classes.items[node];

		if (dominators->count - at > ARRAY_AHEAD)
			__builtin_prefetch(
				&heap->graph.classes
					 .items[dominators->nodes[preorder[at + ARRAY_AHEAD]]]);
		if (node < heap->graph.objects && at > covered[label]) {
			sizes_of(table, label, as_base)->retained += dominators->retained[vertex];
			covered[label] = at + sizes[vertex];
		}
	}
	free(preorder);
	free(sizes);
	free(next);
	free(covered);
	return ok ? 0 : error_memory(error);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

static int by_retained(const void *left, const void *right, void *labels)
{
	const struct class_row *a = left, *b = right;
	int order = COMPARE(distance(b->now.retained, b->base.retained),
	                    distance(a->now.retained, a->base.retained));

	return order ? order : strcmp(labels_text(labels, a->label), labels_text(labels, b->label));
}

static int by_change(const void *left, const void *right, void *labels)
{
	const struct class_row *a = left, *b = right;
	int order = COMPARE(distance(b->now.bytes, b->base.bytes),
	                    distance(a->now.bytes, a->base.bytes));

	return order ? order : by_retained(left, right, labels);
}

void retained_rank(struct class_table *table, const struct labels *labels, const struct map *set,
                   bool compared)
{
	size_t kept = 0;

	vec_each(row, &table->rows)
		if ((!set || map_get(set, row->label)) &&
		    (row->now.count != row->base.count || row->now.bytes != row->base.bytes ||
		     row->now.retained != row->base.retained))
			table->rows.items[kept++] = *row;
	table->rows.count = kept;
	if (kept)
		qsort_r(table->rows.items, kept, sizeof(struct class_row),
		        compared ? by_change : by_retained, (void *)labels);
}

int retained_by_set(const struct heap *heap, const struct dominators *dominators,
                    const struct map *set, uint64_t *bytes, struct mlpd_error *error)
{
	bool *counted = array_new(dominators->count, sizeof(*counted));

	if (!counted)
		return error_memory(error);
	*bytes = 0;
	for (uint32_t vertex = 1; vertex < dominators->count; vertex++) {
		uint32_t node = dominators->nodes[vertex];

		counted[vertex] = counted[dominators->parents[vertex]] ||
		                  map_get(set, heap->graph.classes.items[node]);
		if (counted[vertex])
			*bytes += heap->graph.sizes.items[node];
	}
	free(counted);
	return 0;
}

int retained_path_tree(struct path_tree *tree, const struct heap *heap,
                       const struct dominators *dominators, struct labels *labels,
                       struct mlpd_error *error)
{
	const struct graph *graph = &heap->graph;
	uint32_t label = labels_add(labels, FRAME_REMARK, SHARED_LABEL);
	uint32_t shared = label != NO_LABEL ? path_tree_step(tree, CALLTREE_ROOT,
	                                                     (struct path_step){.label = label})
	                                    : 0;
	uint32_t *ends = array_new(dominators->count, sizeof(*ends));
	bool ok = shared && ends;

	for (uint32_t vertex = 1; ok && vertex < dominators->count; vertex++) {
		uint32_t node = dominators->nodes[vertex], parent = dominators->parents[vertex];
		bool is_object = node < graph->objects;

		ends[vertex] =
			path_tree_step(tree, is_object && !parent ? shared : ends[parent],
		                       (struct path_step){.label = graph->classes.items[node]});
		tree->tree.nodes.items[ends[vertex]].count += is_object;
		tree->tree.nodes.items[ends[vertex]].amount += graph->sizes.items[node];
		ok = ends[vertex];
	}
	free(ends);
	return ok ? 0 : error_memory(error);
}

/* Dominators and retained sizes against their definitions, and shapes that must not recurse. */
#include "check.h"

#include "base/hash.h"
#include "heap/paths.h"
#include "heap/retained.h"

#define MAX_NODES 64
#define CLASSES 4
#define LONG 1000000
#define WEB_NODES 1500
#define JOBS 3

struct made {
	struct heap heap;
	struct dominators tree;
	struct labels labels;
	struct process *names;
};

static uint32_t pick(uint64_t *state, uint32_t below)
{
	return (uint32_t)(hash_mix(0, ++*state) % below);
}

static uint64_t address_of(uint32_t node)
{
	return 0x1000 + 16 * (uint64_t)node;
}

static void begin(struct made *m)
{
	struct mlpd_header header;

	CHECK(mlpd_header_init(&header, 14, NULL) == 0);
	*m = (struct made){.names = process_create(&header)};
	CHECK(m->names);
}

static void add_object(struct made *m, uint32_t klass, uint64_t size, const uint32_t *targets,
                       size_t count)
{
	struct mlpd_reference references[MAX_NODES] = {0};
	struct mlpd_event event = {MLPD_HEAP_OBJECT,
	                           .heap_object = {address_of(m->heap.graph.objects), 1 + klass,
	                                           .size = size, .references = references,
	                                           .count = count}};

	for (size_t i = 0; i < count; i++)
		references[i].object = address_of(targets[i]);
	CHECK(graph_add_event(&m->heap.graph, &m->names->dialect, &event, NULL) == 0);
}

static void add_root(struct made *m, uint32_t node, enum mlpd_root_kind kind)
{
	struct mlpd_root root = {address_of(node), .kind = kind};
	struct mlpd_event event = {MLPD_ROOTS, .roots = {&root, 1, 0}};

	CHECK(graph_add_event(&m->heap.graph, &m->names->dialect, &event, NULL) == 0);
}

static void finish(struct made *m)
{
	struct roots roots = {0};

	CHECK(graph_link(&m->heap.graph, JOBS, NULL) == 0);
	CHECK(graph_label(&m->heap.graph, &m->labels, m->names, 0, NULL) == 0);
	CHECK(heap_attach(&m->heap, &roots, &m->labels, m->names, NULL) == 0);
	CHECK(dominators_find(&m->tree, &m->heap.graph, m->heap.top, NULL) == 0);
	CHECK_NUMBER(m->tree.count, graph_nodes(&m->heap.graph));
	roots_free(&roots);
}

static void release(struct made *m)
{
	heap_free(&m->heap);
	dominators_free(&m->tree);
	labels_free(&m->labels);
	process_free(m->names);
}

/* From sparse to dense, and from edges that stay near, which make deep trees, to any edges. */
static void make_random(struct made *m, uint64_t seed)
{
	uint64_t state = seed << 32;
	uint32_t count = 1 + pick(&state, MAX_NODES - 8), most = 2 + pick(&state, 4);
	uint32_t span = pick(&state, 2) ? count : 6;

	begin(m);
	for (uint32_t node = 0; node < count; node++) {
		uint32_t targets[MAX_NODES], edges = pick(&state, most + 1);

		for (uint32_t i = 0; i < edges; i++)
			targets[i] = (node + 2 * count - 2 + pick(&state, span)) % count;
		add_object(m, pick(&state, CLASSES), 8 + 8 * (uint64_t)pick(&state, 100), targets,
		           edges);
	}
	for (uint32_t roots = pick(&state, 4); roots; roots--)
		add_root(m, pick(&state, count), pick(&state, 4));
	finish(m);
}

/* The nodes, as bits, that the top no longer reaches once that one is gone. */
static uint64_t lost_without(const struct made *m, uint32_t gone)
{
	const struct graph *graph = &m->heap.graph;
	uint64_t reached = (uint64_t)(gone != m->heap.top) << m->heap.top, before = 0;

	while (reached != before) {
		before = reached;
		for (uint32_t node = 0; node < graph_nodes(graph); node++)
			graph_each_edge(edge, graph, node)
				if (reached >> node & 1 && graph->targets.items[edge] != gone)
					reached |= (uint64_t)1 << graph->targets.items[edge];
	}
	return ~reached & (((uint64_t)1 << graph_nodes(graph)) - 1);
}

static uint64_t bytes_of(const struct made *m, uint64_t nodes)
{
	uint64_t bytes = 0;

	for (uint32_t node = 0; node < m->heap.graph.objects; node++)
		bytes += nodes >> node & 1 ? m->heap.graph.sizes.items[node] : 0;
	return bytes;
}

static void check_classes(const struct made *m, const uint64_t *lost)
{
	struct class_table table = {0};

	CHECK(retained_tabulate(&table, &m->heap, &m->tree, false, NULL) == 0);
	vec_each(row, &table.rows) {
		struct map set = {0};
		uint64_t nodes = 0, bytes;

		for (uint32_t node = 0; node < m->heap.graph.objects; node++)
			nodes |= m->heap.graph.classes.items[node] == row->label ? lost[node] : 0;
		CHECK_NUMBER(row->now.retained, bytes_of(m, nodes));
		CHECK(map_set(&set, row->label, 1));
		CHECK(retained_by_set(&m->heap, &m->tree, &set, &bytes, NULL) == 0);
		CHECK_NUMBER(bytes, row->now.retained);
		map_free(&set);
	}
	free(table.rows.items);
}

static void random_graphs(void)
{
	for (uint64_t seed = 1; seed <= 2000; seed++) {
		uint64_t lost[MAX_NODES] = {0}, under[MAX_NODES] = {0};
		struct made m;

		make_random(&m, seed);
		for (uint32_t place = m.tree.count; place--;) {
			uint32_t node = m.tree.nodes[place];

			lost[node] = lost_without(&m, node);
			under[place] |= (uint64_t)1 << node;
			under[m.tree.parents[place]] |= under[place];
			if (under[place] != lost[node])
				CHECK_FAIL("seed %" PRIu64 ": node %u has other nodes under it",
				           seed, node);
			CHECK_NUMBER(m.tree.retained[place], bytes_of(&m, lost[node]));
		}
		check_classes(&m, lost);
		release(&m);
	}
}

/* Returns how many ways lead to the objects of the last node's class. */
static size_t count_ways(struct made *m)
{
	struct map set = {0};
	struct paths paths;

	CHECK(map_set(&set, m->heap.graph.classes.items[m->heap.graph.objects - 1], 1));
	CHECK(paths_find(&paths, &m->heap, &set, &m->labels, NULL) == 0);

	size_t count = paths.ends.count;
	vec_each(chain, &paths.tree.all)
		CHECK(chain->depth <= PATH_TREE_MAX_DEPTH);
	paths_free(&paths);
	map_free(&set);
	return count;
}

/* With no root, and in the order that has each node before the one that refers to it. */
static void long_list(void)
{
	struct made m;

	begin(&m);
	for (uint32_t node = 0; node < LONG; node++)
		add_object(&m, 0, 16, (uint32_t[]){node - 1}, node > 0);
	finish(&m);
	CHECK_NUMBER(m.heap.unrooted_objects, LONG);
	CHECK_NUMBER(m.tree.nodes[2], LONG - 1);
	CHECK_NUMBER(m.tree.retained[2], 16 * LONG);
	CHECK_NUMBER(count_ways(&m), 1);
	release(&m);
}

/* A ring whose nodes each have a rooted tooth that leads back: a deep search, and a flat tree. */
static void comb(void)
{
	struct made m;

	begin(&m);
	for (uint32_t node = 0; node < LONG; node += 2) {
		add_object(&m, 0, 16, (uint32_t[]){(node + 2) % LONG, LONG - 1 - node}, 2);
		add_object(&m, 1, 16, (uint32_t[]){node}, 1);
		add_root(&m, node ? node + 1 : 0, MLPD_ROOT_OTHER);
	}
	finish(&m);
	for (uint32_t place = 2; place < m.tree.count; place++)
		CHECK(m.tree.retained[place] <= 32);
	release(&m);
}

/* A long handle whose end leads to rooted bristles. Each bristle's dominator is far above it. */
static void broom(void)
{
	const uint32_t handle = LONG / 2;
	struct made m;

	begin(&m);
	for (uint32_t node = 0; node < handle; node++)
		add_object(&m, 0, 16, (uint32_t[]){node + 1}, 1);
	for (uint32_t node = handle; node < LONG; node += 2) {
		add_object(&m, 0, 16, (uint32_t[]){node + 1, node + 2}, 2);
		add_object(&m, 1, 16, NULL, 0);
		add_root(&m, node + 1, MLPD_ROOT_OTHER);
	}
	add_root(&m, 0, MLPD_ROOT_OTHER);
	finish(&m);
	CHECK_NUMBER(m.tree.nodes[2], 0);
	CHECK_NUMBER(m.tree.retained[2], 16 * (handle + (LONG - handle) / 2));
	release(&m);
}

/* Adds up the bytes that the top reaches without passing that node. */
static uint64_t bytes_kept_without(const struct made *m, uint32_t gone)
{
	const struct graph *graph = &m->heap.graph;
	bool seen[WEB_NODES * 2] = {0};
	uint32_t queue[WEB_NODES * 2] = {m->heap.top}, count = 1;
	uint64_t bytes = 0;

	seen[gone] = true;
	for (uint32_t done = 0; done < count; done++) {
		bytes += graph->sizes.items[queue[done]];
		graph_each_edge(edge, graph, queue[done])
			if (!seen[graph->targets.items[edge]])
				seen[queue[count++] = graph->targets.items[edge]] = true;
	}
	return bytes;
}

/* Most nodes lead to the next, so the search is deep enough for long jumps and for prefetching. */
static void deep_webs(void)
{
	for (uint64_t seed = 1; seed <= 12; seed++) {
		uint32_t span = (uint32_t[]){8, 60, WEB_NODES}[seed % 3];
		uint64_t state = seed << 32;
		struct made m;

		begin(&m);
		for (uint32_t node = 0; node < WEB_NODES; node++) {
			uint32_t targets[3], edges = 1 + pick(&state, 2 + seed % 2);

			for (uint32_t i = 0; i < edges; i++)
				targets[i] = (node + WEB_NODES - span / 2 + pick(&state, span)) %
				             WEB_NODES;
			if (pick(&state, 50))
				targets[0] = node + 1;
			add_object(&m, 0, 8 + 8 * (uint64_t)pick(&state, 100), targets, edges);
		}
		add_root(&m, 0, MLPD_ROOT_OTHER);
		finish(&m);
		for (uint32_t place = 1; place < m.tree.count; place++)
			CHECK_NUMBER(m.tree.retained[place],
			             m.tree.retained[0] -
			                     bytes_kept_without(&m, m.tree.nodes[place]));
		release(&m);
	}
}

/* The addresses are a few bytes apart, and each is there twice. Two in three lookups miss. */
static void address_lookups(void)
{
	enum {
		DISTINCT = 70000,
		LOOKUPS = 3 * DISTINCT
	};
	static uint64_t addresses[2 * DISTINCT], wanted[LOOKUPS];
	static uint32_t nodes[LOOKUPS];
	struct address_index index;

	for (uint64_t i = 0; i < COUNT_OF(addresses); i++)
		addresses[i] = i % DISTINCT * 12;
	for (uint64_t i = 0; i < LOOKUPS; i++)
		wanted[i] = i * 4;
	CHECK(address_index_init(&index, addresses, COUNT_OF(addresses)));
	for (unsigned jobs = 1; jobs <= JOBS; jobs++) {
		memset(nodes, 0, sizeof(nodes));
		CHECK_NUMBER(address_index_find_all(&index, wanted, nodes, LOOKUPS, jobs),
		             LOOKUPS - DISTINCT);
		for (uint32_t i = 0; i < LOOKUPS; i++)
			CHECK_NUMBER(nodes[i], i % 3 ? NO_NODE : i / 3);
	}
	free(index.slots);
}

/* No run of steps repeats, so only the limit on depth keeps the way short. */
static void many_classes(void)
{
	struct made m;

	begin(&m);
	for (uint32_t node = 0; node < LONG / 10; node++)
		add_object(&m, node, 16, (uint32_t[]){node + 1}, 1);
	add_root(&m, 0, MLPD_ROOT_OTHER);
	finish(&m);
	CHECK_NUMBER(m.heap.graph.dangling, 1);
	CHECK_NUMBER(count_ways(&m), 1);
	release(&m);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		{"random_graphs", random_graphs},
		{"long_list", long_list},
		{"comb", comb},
		{"broom", broom},
		{"deep_webs", deep_webs},
		{"address_lookups", address_lookups},
		{"many_classes", many_classes},
		{0},
	};

	return check_run(tests, argc, argv);
}

/*
 * Writes V8's heap snapshot format: JSON whose nodes and edges are flat lists of numbers. DevTools
 * reads the file as a stream, so the keys must keep their order. DevTools wants the top node first,
 * and finds dominators itself.
 */
#include "formats/heap.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/json_writer.h"

#define NODE_FIELDS 5

/* Positions in the lists of META. */
enum {
	NODE_OBJECT = 3,
	NODE_SYNTHETIC = 9,
	EDGE_ELEMENT = 1,
	EDGE_PROPERTY = 2
};

#define META \
	"{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\"],\n" \
	"\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\"," \
	"\"regexp\",\"number\",\"native\",\"synthetic\",\"concatenated string\"," \
	"\"sliced string\",\"symbol\",\"bigint\"],\"string\",\"number\",\"number\",\"number\"],\n" \
	"\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],\n" \
	"\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\"," \
	"\"shortcut\",\"weak\"],\"string_or_number\",\"node\"]}"

/* The string table has the labels, and then the names of edges, such as "next" or "+16". */
struct heapsnapshot_writer {
	const struct heap *heap;
	const struct labels *labels;
	uint32_t pointer_size;
	struct json_writer json;
	struct intern edge_names;
	struct map known; /* numbers in the string table, by field and method, or by offset */
	struct out text;
};

static uint32_t node_at(const struct heapsnapshot_writer *writer, uint32_t position)
{
	return position ? position - 1 : writer->heap->top;
}

static void put_record(struct heapsnapshot_writer *writer, const uint64_t *numbers, size_t count)
{
	if (writer->json.needs_comma)
		out_char(writer->json.out, '\n');
	for (size_t i = 0; i < count; i++)
		json_put_number(&writer->json, NULL, numbers[i]);
}

static void put_node(struct heapsnapshot_writer *writer, uint32_t position)
{
	const struct graph *graph = &writer->heap->graph;
	uint32_t node = node_at(writer, position);
	uint64_t size = graph->sizes.items[node];
	const uint64_t numbers[NODE_FIELDS] = {
		node < graph->objects ? NODE_OBJECT : NODE_SYNTHETIC, graph->classes.items[node],
		2 * (uint64_t)position + 1, size < UINT32_MAX ? size : UINT32_MAX,
		graph->firsts.items[node + 1] - graph->firsts.items[node]};

	put_record(writer, numbers, NODE_FIELDS);
}

/* Returns the number of the edge's name in the string table, or 0 when memory runs out. */
static uint64_t name_edge(struct heapsnapshot_writer *writer, uint32_t node, uint32_t edge)
{
	const struct graph *graph = &writer->heap->graph;
	name_label field = graph_field(graph, edge), method = graph_method(graph, node);
	uint64_t key = field ? (uint64_t)field << 32 | method : graph->offsets.items[edge];
	uint64_t number = map_get(&writer->known, key);

	if (number)
		return number;
	writer->text.length = 0;
	if (field)
		out_text(&writer->text, labels_text(writer->labels, field - 1));
	else
		out_format(&writer->text, "+%u", graph->offsets.items[edge]);
	if (field && method)
		out_format(&writer->text, " [calls %s]", labels_text(writer->labels, method - 1));

	int64_t index = intern_number(&writer->edge_names, writer->text.data, writer->text.length);
	number = writer->labels->frames.count + (uint64_t)index;
	return index >= 0 && !writer->text.errnum && map_set(&writer->known, key, number) ? number
	                                                                                  : 0;
}

static bool put_edges(struct heapsnapshot_writer *writer, uint32_t node)
{
	const struct graph *graph = &writer->heap->graph;
	const struct interned *name =
		&labels_frame(writer->labels, graph->classes.items[node])->text;
	bool is_array = name->length && name->text[name->length - 1] == ']';
	bool is_object = node < graph->objects;

	graph_each_edge(edge, graph, node) {
		uint64_t numbers[] = {EDGE_ELEMENT, edge - graph->firsts.items[node],
		                      ((uint64_t)graph->targets.items[edge] + 1) * NODE_FIELDS};
		uint32_t word = is_object ? graph->offsets.items[edge] / writer->pointer_size : 0;

		if (!graph_field(graph, edge) && is_array && word >= ARRAY_HEADER_WORDS) {
			numbers[1] = word - ARRAY_HEADER_WORDS;
		} else if (is_object || graph_field(graph, edge)) {
			numbers[0] = EDGE_PROPERTY;
			numbers[1] = name_edge(writer, node, edge);
			if (!numbers[1])
				return false;
		}
		put_record(writer, numbers, COUNT_OF(numbers));
	}
	return true;
}

static void put_strings(struct heapsnapshot_writer *writer)
{
	json_open_line(&writer->json, "strings", '[');
	for (size_t label = 0; label < writer->labels->frames.count; label++) {
		json_put_string(&writer->json, NULL, labels_text(writer->labels, label));
		writer->json.new_line = true;
	}
	vec_each(name, &writer->edge_names.strings) {
		json_put_string(&writer->json, NULL, name->text);
		writer->json.new_line = true;
	}
	json_close(&writer->json);
}

int heap_query_write_heapsnapshot(const struct heap_query *query, struct out *out,
                                  struct mlpd_error *error)
{
	struct heapsnapshot_writer writer = {
		.heap = &query->now.heap,
		.labels = query->labels,
		.pointer_size = query->now.analysis->process->header.pointer_size,
		.json.out = out};
	uint32_t count = graph_nodes(&writer.heap->graph);
	bool ok = true;

	json_open(&writer.json, NULL, '{');
	json_open(&writer.json, "snapshot", '{');
	out_text(json_put(&writer.json, "meta"), META);
	writer.json.new_line = true;
	json_put_number(&writer.json, "node_count", count);
	json_put_number(&writer.json, "edge_count", writer.heap->graph.targets.count);
	json_close(&writer.json);
	json_open_line(&writer.json, "nodes", '[');
	for (uint32_t position = 0; position < count && !out->errnum; position++)
		put_node(&writer, position);
	json_close(&writer.json);
	json_open_line(&writer.json, "edges", '[');
	for (uint32_t position = 0; ok && position < count && !out->errnum; position++)
		ok = put_edges(&writer, node_at(&writer, position));
	json_close(&writer.json);
	put_strings(&writer);
	json_close(&writer.json);
	out_char(out, '\n');
	intern_free(&writer.edge_names);
	map_free(&writer.known);
	out_free(&writer.text);
	return ok ? 0 : error_memory(error);
}

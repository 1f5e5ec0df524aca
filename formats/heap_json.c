/* Writes the answers of mlpd-heap as JSON, with the schema that mlpd-heap(1) describes. */
#include "formats/heap.h"

#include "base/json_writer.h"

#define SCHEMA_VERSION 1

static void put_snapshot(struct json_writer *json, const struct heap_analysis *analysis,
                         const struct snapshot *snapshot)
{
	json_put_number(json, "number", heap_analysis_number(analysis, snapshot));
	out_signed(json_put(json, "time_ns"), heap_analysis_time_ns(analysis, snapshot));
	json_put_bool(json, "whole", snapshot->whole);
	json_put_number(json, "count", snapshot->objects);
	json_put_number(json, "bytes", snapshot->bytes);
	json_put_number(json, "classes",
	                class_histogram_of(&analysis->histogram, snapshot)->rows.count);
	json_put_number(json, "references", snapshot->references);
	json_put_number(json, "roots", snapshot->roots);
}

static void put_loaded(struct json_writer *json, const char *key,
                       const struct loaded_snapshot *loaded)
{
	json_open_line(json, key, '{');
	put_snapshot(json, loaded->analysis, loaded->snapshot);
	json_put_number(json, "unrooted_count", loaded->heap.unrooted_objects);
	json_put_number(json, "unrooted_bytes", loaded->heap.unrooted_bytes);
	json_close(json);
}

static void put_sizes(struct json_writer *json, const struct class_sizes *sizes)
{
	json_put_number(json, "count", sizes->count);
	json_put_number(json, "bytes", sizes->bytes);
	json_put_number(json, "retained_bytes", sizes->retained);
	json_put_number(json, "unrooted_count", sizes->unrooted);
}

static void put_classes(struct json_writer *json, const struct heap_query *query)
{
	if (query->base.snapshot)
		put_loaded(json, "base", &query->base);
	json_open_line(json, "classes", '[');
	for (size_t i = 0; i < heap_query_shown(query, query->classes.rows.count); i++) {
		const struct class_row *row = &query->classes.rows.items[i];

		json_open_line(json, NULL, '{');
		json_put_string(json, "class", labels_text(query->labels, row->label));
		put_sizes(json, &row->now);
		if (query->base.snapshot) {
			json_open(json, "base", '{');
			put_sizes(json, &row->base);
			json_close(json);
		}
		json_close(json);
	}
	json_close(json);
}

static void put_path(struct json_writer *json, const char *key, const struct labels *labels,
                     const struct path_tree *tree, uint32_t end)
{
	const struct node *nodes = tree->tree.nodes.items;
	uint32_t steps[PATH_TREE_MAX_DEPTH];
	size_t count = path_tree_list(tree, end, steps);

	json_open(json, key, '{');
	json_put_number(json, "count", nodes[end].count);
	json_put_number(json, "bytes", nodes[end].amount);
	json_put_string(json, "root", labels_text(labels, tree->all.items[steps[0]].step.label));
	json_open(json, "steps", '[');
	for (size_t i = 1; i < count; i++) {
		struct path_step step = tree->all.items[steps[i]].step;

		json_open(json, NULL, '{');
		json_put_string(json, "class", labels_text(labels, step.label));
		if (step.field)
			json_put_string(json, "held_by", labels_text(labels, step.field - 1));
		if (step.method)
			json_put_string(json, "calls", labels_text(labels, step.method - 1));
		json_put_number(json, "count", nodes[steps[i]].count);
		json_put_number(json, "repeats", tree->all.items[steps[i]].loop);
		json_close(json);
	}
	json_close(json);
	json_close(json);
}

static void put_paths(struct json_writer *json, const struct heap_query *query)
{
	json_open_line(json, "paths", '[');
	for (size_t i = 0; i < heap_query_shown(query, query->paths.ends.count); i++) {
		json->new_line = true;
		put_path(json, NULL, query->labels, &query->paths.tree, query->paths.ends.items[i]);
	}
	json_close(json);
}

static void put_series(struct json_writer *json, const struct heap_query *query, uint32_t label,
                       bool of_bytes)
{
	json_open(json, of_bytes ? "bytes" : "counts", '[');
	vec_each(snapshot, &query->leaks.snapshots) {
		const struct class_histogram_row *row = class_histogram_find(
			class_histogram_of(&query->now.analysis->histogram, *snapshot), label);

		json_put_number(json, NULL, !row ? 0 : of_bytes ? row->bytes : row->count);
	}
	json_close(json);
}

static void put_leaks(struct json_writer *json, const struct heap_query *query)
{
	json_open_line(json, "compared", '[');
	vec_each(snapshot, &query->leaks.snapshots)
		json_put_number(json, NULL, heap_analysis_number(query->now.analysis, *snapshot));
	json_close(json);
	json_open_line(json, "leaks", '[');
	for (size_t i = 0; i < heap_query_shown(query, query->leaks.all.count); i++) {
		const struct leak *leak = &query->leaks.all.items[i];

		json_open_line(json, NULL, '{');
		json_put_string(json, "class", labels_text(query->labels, leak->label));
		put_series(json, query, leak->label, false);
		put_series(json, query, leak->label, true);
		json_put_number(json, "grew", leak->grew);
		json_put_number(json, "shrank", leak->shrank);
		put_path(json, "path", query->labels, &query->leaks.paths.tree, leak->path);
		json_close(json);
	}
	json_close(json);
}

static void put_list(struct json_writer *json, const struct heap_analysis *analysis)
{
	json_open_line(json, "snapshots", '[');
	vec_each(snapshot, &analysis->histogram.snapshots.all) {
		json_open_line(json, NULL, '{');
		put_snapshot(json, analysis, snapshot);
		json_close(json);
	}
	json_close(json);
}

int heap_query_write_json(const struct heap_query *query, struct out *out, struct mlpd_error *error)
{
	struct json_writer json = {.out = out};

	(void)error;
	json_open(&json, NULL, '{');
	json_put_number(&json, "schema", SCHEMA_VERSION);
	if (query->question == QUESTION_LIST)
		put_list(&json, query->now.analysis);
	else
		put_loaded(&json, "snapshot", &query->now);
	if (query->question == QUESTION_CLASSES)
		put_classes(&json, query);
	else if (query->question == QUESTION_LEAKS)
		put_leaks(&json, query);
	else if (query->question == QUESTION_PATHS)
		put_paths(&json, query);
	json_close(&json);
	out_char(out, '\n');
	return 0;
}

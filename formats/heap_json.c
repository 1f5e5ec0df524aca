/* mlpd-heap(1) has the schema. */
#include "formats/heap.h"

#define SCHEMA_VERSION 1

/* `lead` is what comes before the key: a brace or a comma. */
static void put_key(struct out *out, const char *lead, const char *key)
{
	out_text(out, lead);
	out_quoted(out, key);
	out_char(out, ':');
}

static void put_number(struct out *out, const char *lead, const char *key, uint64_t value)
{
	put_key(out, lead, key);
	out_unsigned(out, value);
}

static void put_name(const struct heap_query *f, struct out *out, const char *lead, const char *key,
                     uint64_t label)
{
	put_key(out, lead, key);
	out_quoted(out, labels_text(f->labels, label)->text);
}

static void begin_item(struct out *out, size_t index)
{
	out_text(out, index ? ",\n" : "\n");
}

/* Leaves the object open. */
static void put_snapshot(struct out *out, const struct heap_analysis *analysis,
                         const struct snapshot *snapshot)
{
	put_number(out, "{", "number", heap_analysis_number(analysis, snapshot));
	put_key(out, ",", "time_ns");
	out_signed(out, heap_analysis_time_ns(analysis, snapshot));
	put_key(out, ",", "whole");
	out_text(out, snapshot->whole ? "true" : "false");
	put_number(out, ",", "count", snapshot->objects);
	put_number(out, ",", "bytes", snapshot->bytes);
	put_number(out, ",", "classes",
	           class_histogram_of(&analysis->histogram, snapshot)->rows.count);
	put_number(out, ",", "references", snapshot->references);
	put_number(out, ",", "roots", snapshot->roots);
}

static void put_subject(struct out *out, const char *key, const struct loaded_snapshot *loaded)
{
	put_key(out, ",\n", key);
	put_snapshot(out, loaded->analysis, loaded->snapshot);
	put_number(out, ",", "unrooted_count", loaded->heap.unrooted_objects);
	put_number(out, ",", "unrooted_bytes", loaded->heap.unrooted_bytes);
	out_char(out, '}');
}

static void put_holding(struct out *out, const char *lead, const struct class_sizes *holding)
{
	put_number(out, lead, "count", holding->count);
	put_number(out, ",", "bytes", holding->bytes);
	put_number(out, ",", "retained_bytes", holding->retained);
	put_number(out, ",", "unrooted_count", holding->unrooted);
}

static void put_classes(const struct heap_query *f, struct out *out)
{
	if (f->base.snapshot)
		put_subject(out, "base", &f->base);
	put_key(out, ",\n", "classes");
	out_char(out, '[');
	for (size_t i = 0; i < heap_query_shown(f, f->classes.rows.count); i++) {
		const struct class_row *row = &f->classes.rows.items[i];

		begin_item(out, i);
		put_name(f, out, "{", "class", row->label);
		put_holding(out, ",", &row->now);
		if (f->base.snapshot) {
			put_key(out, ",", "base");
			put_holding(out, "{", &row->base);
			out_char(out, '}');
		}
		out_char(out, '}');
	}
	out_char(out, ']');
}

static void put_path(const struct heap_query *f, struct out *out, const struct path_tree *tree,
                     uint32_t end)
{
	const struct node *nodes = tree->tree.nodes.items;
	uint32_t steps[PATH_TREE_MAX_DEPTH];
	size_t count = path_tree_list(tree, end, steps);

	put_number(out, "{", "count", nodes[end].count);
	put_number(out, ",", "bytes", nodes[end].amount);
	put_name(f, out, ",", "root", nodes[steps[0]].frame);
	put_key(out, ",", "steps");
	out_char(out, '[');
	for (size_t i = 1; i < count; i++) {
		put_name(f, out, i > 1 ? ",{" : "{", "class", nodes[steps[i]].frame);
		put_number(out, ",", "count", nodes[steps[i]].count);
		put_number(out, ",", "repeats", tree->all.items[steps[i]].loop);
		out_char(out, '}');
	}
	out_text(out, "]}");
}

static void put_paths(const struct heap_query *f, struct out *out)
{
	put_key(out, ",\n", "paths");
	out_char(out, '[');
	for (size_t i = 0; i < heap_query_shown(f, f->paths.ends.count); i++) {
		begin_item(out, i);
		put_path(f, out, &f->paths.tree, f->paths.ends.items[i]);
	}
	out_char(out, ']');
}

static void put_series(const struct heap_query *f, struct out *out, uint32_t label, bool of_bytes)
{
	put_key(out, ",", of_bytes ? "bytes" : "counts");
	for (size_t i = 0; i < f->leaks.snapshots.count; i++) {
		const struct class_histogram_row *row =
			class_histogram_find(class_histogram_of(&f->now.analysis->histogram,
		                                                f->leaks.snapshots.items[i]),
		                             label);

		out_char(out, i ? ',' : '[');
		out_unsigned(out, !row ? 0 : of_bytes ? row->bytes : row->count);
	}
	out_char(out, ']');
}

static void put_leaks(const struct heap_query *f, struct out *out)
{
	put_key(out, ",\n", "compared");
	for (size_t i = 0; i < f->leaks.snapshots.count; i++) {
		out_char(out, i ? ',' : '[');
		out_unsigned(out,
		             heap_analysis_number(f->now.analysis, f->leaks.snapshots.items[i]));
	}
	put_key(out, "],\n", "leaks");
	out_char(out, '[');
	for (size_t i = 0; i < heap_query_shown(f, f->leaks.all.count); i++) {
		const struct leak *leak = &f->leaks.all.items[i];

		begin_item(out, i);
		put_name(f, out, "{", "class", leak->label);
		put_series(f, out, leak->label, false);
		put_series(f, out, leak->label, true);
		put_number(out, ",", "grew", leak->grew);
		put_number(out, ",", "shrank", leak->shrank);
		put_key(out, ",", "path");
		put_path(f, out, &f->leaks.paths.tree, leak->way);
		out_char(out, '}');
	}
	out_char(out, ']');
}

static void put_list(const struct heap_analysis *analysis, struct out *out)
{
	put_key(out, ",\n", "snapshots");
	out_char(out, '[');
	vec_each(snapshot, &analysis->histogram.snapshots.all) {
		begin_item(out, heap_analysis_number(analysis, snapshot));
		put_snapshot(out, analysis, snapshot);
		out_char(out, '}');
	}
	out_char(out, ']');
}

int heap_query_write_json(const struct heap_query *query, struct out *out, struct mlpd_error *error)
{
	(void)error;
	put_number(out, "{", "schema", SCHEMA_VERSION);
	if (query->question == QUESTION_LIST)
		put_list(query->now.analysis, out);
	else
		put_subject(out, "snapshot", &query->now);
	if (query->question == QUESTION_CLASSES)
		put_classes(query, out);
	else if (query->question == QUESTION_LEAKS)
		put_leaks(query, out);
	else if (query->question == QUESTION_PATHS)
		put_paths(query, out);
	out_text(out, "}\n");
	return 0;
}

/* Writes the answers of mlpd-heap as tables. Names can be of any length, so they come last. */
#include "formats/heap.h"

#include <stdio.h>

#include "base/digits.h"
#include "base/units.h"

#define PLURAL(count, one, many) ((count) == 1 ? (one) : (many))

/* Writes a column with "+1,200", "-7" or "0". A width of 0 leaves the figure unpadded. */
static void put_change(struct out *out, int width, uint64_t before, uint64_t after)
{
	const char *sign = after > before ? "+" : after < before ? "-" : "";
	char text[DIGITS_ROOM];

	snprintf(text, sizeof(text), "%s%s", sign,
	         GROUPED(MAX(before, after) - MIN(before, after)));
	out_format(out, " %*s", width, text);
}

static double seconds_of(const struct heap_analysis *analysis, const struct snapshot *snapshot)
{
	return (double)heap_analysis_time_ns(analysis, snapshot) / NS_PER_SECOND;
}

static void put_objects(struct out *out, uint64_t count, uint64_t bytes)
{
	out_format(out, "%s %s, %s %s", GROUPED(count), PLURAL(count, "object", "objects"),
	           GROUPED(bytes), PLURAL(bytes, "byte", "bytes"));
}

/* Ends a line with the name. */
static void put_name(const struct heap_query *query, struct out *out, const char *lead,
                     uint64_t label)
{
	out_text(out, lead);
	out_printable(out, labels_text(query->labels, label));
	out_char(out, '\n');
}

static void put_rest(const struct heap_query *query, struct out *out, size_t count, const char *one,
                     const char *many)
{
	size_t rest = count - heap_query_shown(query, count);

	if (rest)
		out_format(out, "\nAnd %s more %s; -n 0 shows all.\n", GROUPED(rest),
		           PLURAL(rest, one, many));
}

static void put_snapshot(struct out *out, const char *lead, const struct heap_analysis *analysis,
                         const struct snapshot *snapshot)
{
	out_format(out, "%s %zu at %.3f s: ", lead, heap_analysis_number(analysis, snapshot),
	           seconds_of(analysis, snapshot));
	put_objects(out, snapshot->objects, snapshot->bytes);
	out_text(out, snapshot->whole ? "\n" : " (incomplete)\n");
}

static void put_heading(const struct loaded_snapshot *now, struct out *out)
{
	put_snapshot(out, "Snapshot", now->analysis, now->snapshot);
	if (!dialect_has(&now->analysis->histogram.snapshots.dialect, HAS_ROOTS)) {
		out_text(out, "This data version has no roots: "
		              "what nothing else refers to stands in for them.\n");
	} else if (now->heap.unrooted_objects) {
		out_text(out, "No recorded root reaches ");
		put_objects(out, now->heap.unrooted_objects, now->heap.unrooted_bytes);
		out_text(out, ".\n");
	}
}

static void put_list(const struct heap_analysis *analysis, struct out *out)
{
	out_text(out, "Snapshot        Time     Objects          Bytes         Change"
	              "     Classes       Roots\n");
	vec_each(snapshot, &analysis->histogram.snapshots.all) {
		size_t number = heap_analysis_number(analysis, snapshot);
		size_t classes = class_histogram_of(&analysis->histogram, snapshot)->rows.count;

		out_format(out, " %7zu %9.3f s %11s %14s", number, seconds_of(analysis, snapshot),
		           GROUPED(snapshot->objects), GROUPED(snapshot->bytes));
		if (number && snapshot->whole && snapshot[-1].whole)
			put_change(out, 14, snapshot[-1].bytes, snapshot->bytes);
		else
			out_format(out, " %14s", "-");
		out_format(out, " %11s %11s%s\n", GROUPED(classes), GROUPED(snapshot->roots),
		           snapshot->whole ? "" : "  incomplete");
	}
}

static void put_classes(const struct heap_query *query, struct out *out)
{
	bool unrooted = query->now.heap.unrooted_objects && query->now.snapshot->roots;

	out_text(out, "\n       Retained   Share      Own bytes     Objects");
	out_text(out, unrooted ? "    Unrooted  Class\n" : "  Class\n");
	for (size_t i = 0; i < heap_query_shown(query, query->classes.rows.count); i++) {
		const struct class_row *row = &query->classes.rows.items[i];

		out_format(out, " %14s %6.1f%% %14s %11s", GROUPED(row->now.retained),
		           percent(row->now.retained, query->now.snapshot->bytes),
		           GROUPED(row->now.bytes), GROUPED(row->now.count));
		if (unrooted)
			out_format(out, " %11s", GROUPED(row->now.unrooted));
		put_name(query, out, "  ", row->label);
	}
	put_rest(query, out, query->classes.rows.count, "class", "classes");
}

static void put_changes(const struct heap_query *query, struct out *out)
{
	bool is_own = query->base.analysis == query->now.analysis;

	put_snapshot(out, is_own ? "Against snapshot" : "Against the base's snapshot",
	             query->base.analysis, query->base.snapshot);
	if (!query->classes.rows.count) {
		out_text(out, "\nNo class has changed.\n");
		return;
	}
	out_text(out, "\n      Own bytes     Objects       Retained Objects now  Class\n");
	for (size_t i = 0; i < heap_query_shown(query, query->classes.rows.count); i++) {
		const struct class_row *row = &query->classes.rows.items[i];

		put_change(out, 14, row->base.bytes, row->now.bytes);
		put_change(out, 11, row->base.count, row->now.count);
		put_change(out, 14, row->base.retained, row->now.retained);
		out_format(out, " %11s", GROUPED(row->now.count));
		put_name(query, out, "  ", row->label);
	}
	put_rest(query, out, query->classes.rows.count, "class", "classes");
}

/* A root that is a static field needs no other name than that of the field. */
static void put_step(const struct labels *labels, struct path_step step, name_label field_out,
                     bool is_root, struct out *out)
{
	const char *name = labels_text(labels, step.label);

	if (!is_root || !field_out)
		out_printable(out, name);
	if (field_out) {
		out_text(out, is_root ? "" : ".");
		out_printable(out, labels_text(labels, field_out - 1));
	}
	if (is_root && field_out && strncmp(name + 1, ROOTS_STATIC, strlen(ROOTS_STATIC)) != 0) {
		out_char(out, ' ');
		out_printable(out, name);
	}
	if (step.method) {
		out_text(out, " [calls ");
		out_printable(out, labels_text(labels, step.method - 1));
		out_char(out, ']');
	}
	out_char(out, '\n');
}

/* Prints each step with its object count, and with "linked" if the step is part of a loop. */
static void put_path(const struct heap_query *query, struct out *out, const struct path_tree *tree,
                     uint32_t end)
{
	uint32_t steps[PATH_TREE_MAX_DEPTH];
	size_t count = path_tree_list(tree, end, steps);
	bool linked[PATH_TREE_MAX_DEPTH] = {0};

	for (size_t i = 0; i < count; i++)
		for (size_t back = 0; back < tree->all.items[steps[i]].loop; back++)
			linked[i - back] = true;
	for (size_t i = 0; i < count; i++) {
		const struct node *node = &tree->tree.nodes.items[steps[i]];

		out_format(out, linked[i] ? " %10s linked" : " %17s",
		           node->count ? GROUPED(node->count) : "");
		out_text(out, i ? "  -> " : "  ");
		put_step(query->labels, tree->all.items[steps[i]].step,
		         i + 1 < count ? tree->all.items[steps[i + 1]].step.field : 0, !i, out);
	}
}

static void put_paths(const struct heap_query *query, struct out *out)
{
	const struct paths *paths = &query->paths;

	out_format(out, "%s %s to ", GROUPED(paths->ends.count),
	           PLURAL(paths->ends.count, "path leads", "paths lead"));
	put_objects(out, paths->count, paths->bytes);
	out_text(out, ".\n");
	for (size_t i = 0; i < heap_query_shown(query, paths->ends.count); i++) {
		const struct node *end = &paths->tree.tree.nodes.items[paths->ends.items[i]];

		out_char(out, '\n');
		put_objects(out, end->count, end->amount);
		out_format(out, " (%.1f%%):\n", percent(end->amount, paths->bytes));
		put_path(query, out, &paths->tree, paths->ends.items[i]);
	}
	put_rest(query, out, paths->ends.count, "path", "paths");
}

static void put_leak(const struct heap_query *query, struct out *out, const struct leak *leak)
{
	const struct path_tree *tree = &query->leaks.paths.tree;
	size_t steps = query->leaks.snapshots.count - 1;

	put_name(query, out, "\n", leak->label);
	out_char(out, ' ');
	put_change(out, 0, leak->first.bytes, leak->last.bytes);
	out_format(out, " bytes; from %s to %s %s; grew in %s of %s %s. %.1f%% is held by:\n",
	           GROUPED(leak->first.count), GROUPED(leak->last.count),
	           PLURAL(leak->last.count, "object", "objects"), GROUPED(leak->grew),
	           GROUPED(steps), PLURAL(steps, "step", "steps"),
	           percent(tree->tree.nodes.items[leak->path].amount, leak->last.bytes));
	put_path(query, out, tree, leak->path);
}

static void put_leaks(const struct heap_query *query, struct out *out)
{
	const struct leaks *leaks = &query->leaks;
	size_t count = leaks->all.count;

	put_snapshot(out, "Since snapshot", query->now.analysis, leaks->snapshots.items[0]);
	out_format(out, "%s %s growing.\n", count ? GROUPED(count) : "No",
	           count > 1 ? "classes keep" : "class keeps");
	for (size_t i = 0; i < heap_query_shown(query, count); i++)
		put_leak(query, out, &leaks->all.items[i]);
	put_rest(query, out, count, "class", "classes");
}

int heap_query_write_text(const struct heap_query *query, struct out *out, struct mlpd_error *error)
{
	(void)error;
	if (query->question == QUESTION_LIST)
		put_list(query->now.analysis, out);
	else
		put_heading(&query->now, out);
	if (query->question == QUESTION_LEAKS)
		put_leaks(query, out);
	else if (query->question == QUESTION_PATHS)
		put_paths(query, out);
	else if (query->question == QUESTION_CLASSES && query->base.snapshot)
		put_changes(query, out);
	else if (query->question == QUESTION_CLASSES)
		put_classes(query, out);
	return 0;
}

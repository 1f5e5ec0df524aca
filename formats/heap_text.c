/* Writes the answers of mlpd-heap as tables. Names can be of any length, so they come last. */
#include "formats/heap.h"

#include "base/error.h"
#include "base/units.h"

#define BYTES_WIDTH 15
#define COUNT_WIDTH 12
#define SHARE_WIDTH 8

struct text_page {
	const struct heap_query *query;
	struct out *out;
	struct out cell; /* a figure, until its width is known */
};

static void put_right(struct text_page *p, const char *text, size_t width)
{
	size_t length = strlen(text);

	do
		out_char(p->out, ' ');
	while (++length < width);
	out_text(p->out, text);
}

static void end_cell(struct text_page *p, size_t width)
{
	put_right(p, out_string(&p->cell), width);
	p->cell.length = 0;
}

static void put_figure(struct text_page *p, uint64_t value, size_t width)
{
	out_grouped(&p->cell, value);
	end_cell(p, width);
}

static void format_change(struct out *out, uint64_t before, uint64_t after)
{
	out_text(out, after > before ? "+" : after < before ? "-" : "");
	out_grouped(out, after > before ? after - before : before - after);
}

static void put_change(struct text_page *p, uint64_t before, uint64_t after, size_t width)
{
	format_change(&p->cell, before, after);
	end_cell(p, width);
}

static void format_share(struct out *out, uint64_t part, uint64_t whole)
{
	out_format(out, "%.1f%%", percent(part, whole));
}

static void format_time(struct out *out, const struct heap_analysis *analysis,
                        const struct snapshot *snapshot)
{
	out_format(out, "%.3f s", (double)heap_analysis_time_ns(analysis, snapshot) / 1e9);
}

/* "1 object", "1,200 objects". */
static void put_amount(struct text_page *p, uint64_t value, const char *one, const char *many)
{
	out_grouped(p->out, value);
	out_char(p->out, ' ');
	out_text(p->out, value == 1 ? one : many);
}

static void put_objects(struct text_page *p, uint64_t count, uint64_t bytes)
{
	put_amount(p, count, "object, ", "objects, ");
	put_amount(p, bytes, "byte", "bytes");
}

static void put_name(struct text_page *p, const char *lead, uint64_t label)
{
	out_text(p->out, lead);
	out_printable(p->out, labels_text(p->query->labels, label));
}

static void put_rest(struct text_page *p, size_t count, const char *one, const char *many)
{
	if (count <= p->query->top)
		return;
	out_text(p->out, "\nAnd ");
	put_amount(p, count - p->query->top, one, many);
	out_text(p->out, "; -n 0 shows all.\n");
}

static void put_snapshot(struct text_page *p, const char *lead,
                         const struct heap_analysis *analysis, const struct snapshot *snapshot)
{
	out_text(p->out, lead);
	out_unsigned(p->out, heap_analysis_number(analysis, snapshot));
	out_text(p->out, " at ");
	format_time(p->out, analysis, snapshot);
	out_text(p->out, ": ");
	put_objects(p, snapshot->objects, snapshot->bytes);
	out_text(p->out, snapshot->whole ? "\n" : " (incomplete)\n");
}

static void put_heading(struct text_page *p)
{
	const struct loaded_snapshot *now = &p->query->now;

	put_snapshot(p, "Snapshot ", now->analysis, now->snapshot);
	if (!dialect_has(&now->analysis->histogram.snapshots.dialect, HAS_ROOTS)) {
		out_text(p->out, "This data version has no roots: "
		                 "what nothing else refers to stands in for them.\n");
	} else if (now->heap.unrooted_objects) {
		out_text(p->out, "No recorded root reaches ");
		put_objects(p, now->heap.unrooted_objects, now->heap.unrooted_bytes);
		out_text(p->out, ".\n");
	}
}

static void put_list(struct text_page *p)
{
	const struct heap_analysis *analysis = p->query->now.analysis;

	out_text(p->out, "Snapshot        Time     Objects          Bytes         Change"
	                 "     Classes       Roots\n");
	vec_each(snapshot, &analysis->histogram.snapshots.all) {
		size_t number = heap_analysis_number(analysis, snapshot);

		out_unsigned(&p->cell, number);
		end_cell(p, SHARE_WIDTH);
		format_time(&p->cell, analysis, snapshot);
		end_cell(p, COUNT_WIDTH);
		put_figure(p, snapshot->objects, COUNT_WIDTH);
		put_figure(p, snapshot->bytes, BYTES_WIDTH);
		if (number && snapshot->whole && snapshot[-1].whole)
			put_change(p, snapshot[-1].bytes, snapshot->bytes, BYTES_WIDTH);
		else
			put_right(p, "-", BYTES_WIDTH);
		put_figure(p, class_histogram_of(&analysis->histogram, snapshot)->rows.count,
		           COUNT_WIDTH);
		put_figure(p, snapshot->roots, COUNT_WIDTH);
		out_text(p->out, snapshot->whole ? "\n" : "  incomplete\n");
	}
}

static void put_classes(struct text_page *p)
{
	const struct heap_query *query = p->query;
	bool unrooted = query->now.heap.unrooted_objects && query->now.snapshot->roots;

	out_text(p->out, "\n       Retained   Share      Own bytes     Objects");
	out_text(p->out, unrooted ? "    Unrooted  Class\n" : "  Class\n");
	for (size_t i = 0; i < heap_query_shown(query, query->classes.rows.count); i++) {
		const struct class_row *row = &query->classes.rows.items[i];

		put_figure(p, row->now.retained, BYTES_WIDTH);
		format_share(&p->cell, row->now.retained, query->now.snapshot->bytes);
		end_cell(p, SHARE_WIDTH);
		put_figure(p, row->now.bytes, BYTES_WIDTH);
		put_figure(p, row->now.count, COUNT_WIDTH);
		if (unrooted)
			put_figure(p, row->now.unrooted, COUNT_WIDTH);
		put_name(p, "  ", row->label);
		out_char(p->out, '\n');
	}
	put_rest(p, query->classes.rows.count, "more class", "more classes");
}

static void put_changes(struct text_page *p)
{
	const struct heap_query *query = p->query;

	put_snapshot(p,
	             query->base.analysis == query->now.analysis ? "Against snapshot "
	                                                         : "Against the base's snapshot ",
	             query->base.analysis, query->base.snapshot);
	if (!query->classes.rows.count) {
		out_text(p->out, "\nNo class has changed.\n");
		return;
	}
	out_text(p->out, "\n      Own bytes     Objects       Retained Objects now  Class\n");
	for (size_t i = 0; i < heap_query_shown(query, query->classes.rows.count); i++) {
		const struct class_row *row = &query->classes.rows.items[i];

		put_change(p, row->base.bytes, row->now.bytes, BYTES_WIDTH);
		put_change(p, row->base.count, row->now.count, COUNT_WIDTH);
		put_change(p, row->base.retained, row->now.retained, BYTES_WIDTH);
		put_figure(p, row->now.count, COUNT_WIDTH);
		put_name(p, "  ", row->label);
		out_char(p->out, '\n');
	}
	put_rest(p, query->classes.rows.count, "more class", "more classes");
}

/* Prints each step with its object count, and with "linked" if the step is part of a loop. */
static void put_path(struct text_page *p, const struct path_tree *tree, uint32_t end)
{
	const struct node *nodes = tree->tree.nodes.items;
	uint32_t steps[PATH_TREE_MAX_DEPTH];
	size_t count = path_tree_list(tree, end, steps);
	bool linked[PATH_TREE_MAX_DEPTH] = {0};

	for (size_t i = 0; i < count; i++)
		for (size_t back = 0; back < tree->all.items[steps[i]].loop; back++)
			linked[i - back] = true;
	for (size_t i = 0; i < count; i++) {
		if (nodes[steps[i]].count)
			out_grouped(&p->cell, nodes[steps[i]].count);
		out_text(&p->cell, linked[i] ? " linked" : "");
		end_cell(p, BYTES_WIDTH + 3);
		put_name(p, i ? "  -> " : "  ", nodes[steps[i]].frame);
		out_char(p->out, '\n');
	}
}

static void put_paths(struct text_page *p)
{
	const struct paths *paths = &p->query->paths;

	put_amount(p, paths->ends.count, "path leads to ", "paths lead to ");
	put_objects(p, paths->count, paths->bytes);
	out_text(p->out, ".\n");
	for (size_t i = 0; i < heap_query_shown(p->query, paths->ends.count); i++) {
		const struct node *end = &paths->tree.tree.nodes.items[paths->ends.items[i]];

		out_char(p->out, '\n');
		put_objects(p, end->count, end->amount);
		out_text(p->out, " (");
		format_share(p->out, end->amount, paths->bytes);
		out_text(p->out, "):\n");
		put_path(p, &paths->tree, paths->ends.items[i]);
	}
	put_rest(p, paths->ends.count, "more path", "more paths");
}

static void put_leak(struct text_page *p, const struct leaks *leaks, const struct leak *leak)
{
	put_name(p, "\n", leak->label);
	out_text(p->out, "\n  ");
	format_change(p->out, leak->first.bytes, leak->last.bytes);
	out_text(p->out, " bytes; from ");
	out_grouped(p->out, leak->first.count);
	out_text(p->out, " to ");
	put_amount(p, leak->last.count, "object; grew in ", "objects; grew in ");
	out_grouped(p->out, leak->grew);
	out_text(p->out, " of ");
	put_amount(p, leaks->snapshots.count - 1, "step", "steps");
	out_text(p->out, ". ");
	format_share(p->out, leaks->paths.tree.tree.nodes.items[leak->path].amount,
	             leak->last.bytes);
	out_text(p->out, " is held by:\n");
	put_path(p, &leaks->paths.tree, leak->path);
}

static void put_leaks(struct text_page *p)
{
	const struct leaks *leaks = &p->query->leaks;

	put_snapshot(p, "Since snapshot ", p->query->now.analysis, leaks->snapshots.items[0]);
	if (leaks->all.count)
		put_amount(p, leaks->all.count, "class keeps growing.\n",
		           "classes keep growing.\n");
	else
		out_text(p->out, "No class keeps growing.\n");
	for (size_t i = 0; i < heap_query_shown(p->query, leaks->all.count); i++)
		put_leak(p, leaks, &leaks->all.items[i]);
	put_rest(p, leaks->all.count, "more class", "more classes");
}

int heap_query_write_text(const struct heap_query *query, struct out *out, struct mlpd_error *error)
{
	struct text_page page = {.query = query, .out = out};

	if (query->question == QUESTION_LIST)
		put_list(&page);
	else
		put_heading(&page);
	if (query->question == QUESTION_LEAKS)
		put_leaks(&page);
	else if (query->question == QUESTION_PATHS)
		put_paths(&page);
	else if (query->question == QUESTION_CLASSES && query->base.snapshot)
		put_changes(&page);
	else if (query->question == QUESTION_CLASSES)
		put_classes(&page);

	int result = page.cell.errnum ? error_memory(error) : 0;
	out_free(&page.cell);
	return result;
}

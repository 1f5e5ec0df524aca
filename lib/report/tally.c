/* Keeps sums by key, and collects and prints the stack traces of each key. */
#include "report/tally.h"

#include <stdlib.h>

struct row *tally_row(struct tally *tally, struct report *report, uint64_t key)
{
	struct row *row = table_get(&tally->rows, key, (struct row){.key = key});

	return report_check(report, row) ? row : &tally->spare;
}

void tally_time(struct tally *tally, struct report *report, uint64_t key, uint64_t ns)
{
	struct row *row = tally_row(tally, report, key);

	row->total_ns += ns;
	row->max_ns = ns > row->max_ns ? ns : row->max_ns;
}

struct row tally_total(const struct tally *tally)
{
	struct row total = {0};

	vec_each(row, &tally->rows) {
		total.count += row->count;
		total.bytes += row->bytes;
		total.total_ns += row->total_ns;
		total.self_ns += row->self_ns;
		total.max_ns = row->max_ns > total.max_ns ? row->max_ns : total.max_ns;
	}
	return total;
}

static int by_key(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(a->key, b->key);
}

void tally_sort(struct tally *tally)
{
	vec_sort(&tally->rows, by_key);
}

uint32_t tally_find_trace(struct tally *tally, struct report *report, uint64_t key,
                          struct stack_view view)
{
	struct calltree *tree = &tally->traces;

	if (report->doc.failed || !report_check(report, tree->slots || calltree_init(tree)))
		return 0;

	uint32_t node = calltree_child(tree, CALLTREE_ROOT, NODE_CLASS, key);
	for (size_t i = 0; node && i < view.depth && i < report->options->max_frames; i++) {
		struct frame frame = stack_view_frame(&view, i);

		node = calltree_child(tree, node, NODE_LABEL,
		                      report_method(report, frame.method, frame.time_ns));
	}
	report_check(report, node);
	return node;
}

void tally_trace(struct tally *tally, struct report *report, uint64_t key,
                 const struct mlpd_event *event, uint64_t weight)
{
	struct stack_view view = report->options->traces
	                                 ? site_stack(report->method_times.stack, event)
	                                 : (struct stack_view){0};

	if (view.depth)
		tally_add_trace(tally, tally_find_trace(tally, report, key, view), weight);
}

json_t *tally_describe(struct report *report, uint64_t label, json_t *list)
{
	json_t *object = doc_object(&report->doc, list, NULL);

	doc_text(&report->doc, object, "name", report_text(report, label));
	return object;
}

static json_t *list_of(struct tally *tally, struct report *report, uint64_t key)
{
	if (!map_get(&tally->by_list, key))
		report_check(report,
		             doc_list(&report->doc, tally->lists, NULL) &&
		                     map_set(&tally->by_list, key, json_array_size(tally->lists)));
	return json_array_get(tally->lists, map_get(&tally->by_list, key) - 1);
}

static void list_traces(struct tally *tally, struct report *report)
{
	const struct node *nodes = tally->traces.nodes.items;
	struct doc *doc = &report->doc;

	tally->lists = json_array();
	vec_each(outermost, &tally->traces.nodes) {
		if (!outermost->count || outermost->kind != NODE_LABEL)
			continue;

		const struct node *key = outermost;
		while (key->kind == NODE_LABEL)
			key = &nodes[key->parent];

		json_t *trace = doc_object(doc, list_of(tally, report, key->frame), NULL);
		doc_number(doc, trace, "weight", outermost->amount);

		json_t *frames = doc_list(doc, trace, "frames");
		for (const struct node *node = outermost; node != key; node = &nodes[node->parent])
			doc_text(doc, frames, NULL, report_text(report, node->frame));
	}
}

void tally_describe_traces(struct tally *tally, struct report *report, uint64_t key, json_t *to,
                           const char *name)
{
	if (!report->options->traces || report->doc.failed)
		return;
	if (!tally->lists)
		list_traces(tally, report);
	doc_rank(&report->doc,
	         doc_put(&report->doc, to, name, json_incref(list_of(tally, report, key))),
	         "weight");
}

void tally_print_traces(const json_t *object, const char *name, const char *words,
                        const struct report_options *options, struct out *out)
{
	doc_each_top(trace, object, name, report_top(options, SIZE_MAX)) {
		out_format(out, "\t%" PRIu64 " %s from:\n", number_at(trace, "weight"), words);
		doc_each(frame, trace, "frames")
			out_format(out, "\t\t%s\n", text_of(frame));
	}
}

void tally_free(struct tally *tally)
{
	table_free(&tally->rows);
	calltree_free(&tally->traces);
	map_free(&tally->by_list);
	json_decref(tally->lists);
	*tally = (struct tally){0};
}

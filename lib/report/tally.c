/* Keeps sums by key, and collects and prints the stack traces of each key. */
#include "report/tally.h"

#include <stdio.h>

struct row *tally_row(struct tally *tally, struct report *report, uint64_t key)
{
	struct row *row = table_get(&tally->rows, key, (struct row){.key = key});

	return report_check(report, row) ? row : &tally->spare;
}

void tally_time(struct tally *tally, struct report *report, uint64_t key, uint64_t ns)
{
	struct row *row = tally_row(tally, report, key);

	row->total_ns += ns;
	row->max_ns = MAX(row->max_ns, ns);
}

struct row tally_total(const struct tally *tally)
{
	struct row total = {0};

	vec_each(row, &tally->rows) {
		total.count += row->count;
		total.bytes += row->bytes;
		total.total_ns += row->total_ns;
		total.self_ns += row->self_ns;
		total.max_ns = MAX(total.max_ns, row->max_ns);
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

	if (report->failed || !report_check(report, tree->slots || calltree_init(tree)))
		return 0;

	uint32_t node = calltree_child(tree, CALLTREE_ROOT, NODE_CLASS, key);
	for (size_t i = 0, left = report->options->max_frames; node && i < view.depth && left;
	     i++) {
		struct call_frame frame = stack_view_frame(&view, i);
		uint32_t label = report_method(report, frame.method, frame.time_ns);

		if (tally_folds_traces(report) && labels_fold(&report->labels, label))
			continue;
		node = calltree_child(tree, node, NODE_LABEL, label);
		left--;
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

void tally_describe_row(const struct row *row, const struct columns *columns, json_t *to)
{
	const char *keys[] = {columns->count, columns->bytes, columns->self_ns, columns->total_ns,
	                      columns->max_ns};
	uint64_t sums[] = {row->count, row->bytes, row->self_ns, row->total_ns, row->max_ns};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (keys[i])
			doc_number(to, keys[i], sums[i]);
}

void tally_describe(struct tally *tally, struct report *report, const struct columns *columns,
                    json_t *list, const char *rank)
{
	vec_each(row, &tally->rows) {
		json_t *object = doc_object(list, NULL);

		if (columns->words)
			doc_word(object, "name", columns->words, row->key);
		else
			doc_text(object, "name", report_text(report, row->key));
		tally_describe_row(row, columns, object);
		if (columns->traces)
			tally_describe_traces(tally, report, row->key, object, columns->traces);
	}
	if (rank)
		doc_rank(list, rank);
}

static json_t *list_of(struct tally *tally, uint64_t key)
{
	char name[sizeof("ffffffffffffffff")];

	snprintf(name, sizeof(name), "%" PRIx64, key);
	return doc_member(tally->lists, name, json_array);
}

static void list_traces(struct tally *tally, struct report *report)
{
	const struct node *nodes = tally->traces.nodes.items;
	json_t *names = json_array(); /* by label, since traces share most of their frames */

	for (size_t label = 0; label < report->labels.frames.count; label++)
		doc_text(names, NULL, report_text(report, label));
	tally->lists = json_object();
	vec_each(outermost, &tally->traces.nodes) {
		if (!outermost->count || outermost->kind != NODE_LABEL)
			continue;

		const struct node *key = outermost;
		while (key->kind == NODE_LABEL)
			key = &nodes[key->parent];

		json_t *trace = doc_object(list_of(tally, key->frame), NULL);
		doc_number(trace, "weight", outermost->amount);

		json_t *frames = doc_list(trace, "frames");
		for (const struct node *node = outermost; node != key; node = &nodes[node->parent])
			json_array_append(frames, json_array_get(names, node->frame));
	}
	json_decref(names);
}

void tally_describe_traces(struct tally *tally, struct report *report, uint64_t key, json_t *to,
                           const char *name)
{
	if (!report->options->traces || report->failed)
		return;
	if (!tally->lists)
		list_traces(tally, report);
	doc_rank(doc_put(to, name, json_incref(list_of(tally, key))), "weight");
}

void tally_print_traces(const json_t *object, const char *name, const char *words,
                        const struct report_options *options, struct out *out)
{
	doc_each_top(trace, object, name, report_top(options, SIZE_MAX)) {
		out_format(out, "\t%" PRIu64 " %s from:\n", number_at(trace, "weight"), words);
		doc_each(frame, trace, "frames") {
			out_text(out, "\t\t");
			out_text(out, text_of(frame));
			out_text(out, "\n");
		}
	}
}

void tally_free(struct tally *tally)
{
	table_free(&tally->rows);
	calltree_free(&tally->traces);
	json_decref(tally->lists);
	*tally = (struct tally){0};
}

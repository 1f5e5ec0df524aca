/* The call section: the calls and times from method_times, by the name of the method. */
#include "base/units.h"
#include "report/tally.h"

struct calls {
	struct tally methods;
	/* Caches a callee's trace, in `amount`, by its caller's trace and its method. */
	struct calltree trace_cache;
	bool mixed_threads;
};

static bool wants_returns(const struct report_options *options)
{
	return options->traces;
}

/* The trace of the frame at `depth`, whose callers must have `path_node` set. 0 on failure. */
static uint32_t find_trace(struct calls *calls, struct report *report, size_t depth)
{
	const struct frame *frames = report->method_times.stack->frames.items,
			   *frame = &frames[depth];
	uint32_t cached =
		calltree_child(&calls->trace_cache, depth ? frame[-1].path_node : 0, NODE_METHOD,
	                       report->method_times.tree.nodes.items[frame->node].frame);
	uint64_t *trace = &calls->trace_cache.nodes.items[cached].amount;

	if (unlikely(!*trace) && report_check(report, cached))
		*trace = tally_find_trace(&calls->methods, report,
		                          report_method(report, frame->method, frame->time_ns),
		                          (struct stack_view){.frames = frames, .depth = depth});
	return (uint32_t)*trace;
}

static void on_return(void *state, struct report *report, const struct frame *frame)
{
	struct calls *calls = state;
	struct callstack *stack = report->method_times.stack;
	size_t depth = stack->frames.count;

	if (frame->is_context || depth == 1 || report->doc.failed ||
	    !report_check(report, calls->trace_cache.slots || calltree_init(&calls->trace_cache)))
		return;
	while (depth && !stack->frames.items[depth - 1].path_node)
		depth--;
	for (; depth < stack->frames.count; depth++)
		stack->frames.items[depth].path_node =
			find_trace(calls, report, depth) & CALLTREE_MAX;
	tally_add_trace(&calls->methods, frame->path_node, 1);
}

static void end(void *state, struct report *report)
{
	struct calls *calls = state;
	const struct method_times *times = &report->method_times;

	calltree_free(&calls->trace_cache);
	calls->mixed_threads |= times->mixed_threads;
	for (size_t i = 1; i < times->totals.count; i++) {
		const struct node *node = &times->tree.nodes.items[i];
		const struct method_totals *totals = &times->totals.items[i];

		if (!totals->calls && !totals->total_ns)
			continue;

		uint64_t label = node->kind == NODE_LABEL ? node->frame
		                                          : report_method(report, node->frame, 0);
		struct row *row = tally_add(&calls->methods, report, label, totals->calls, 0);
		row->self_ns += totals->self_ns;
		row->total_ns += totals->total_ns;
	}
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct calls *calls = state;
	struct doc *doc = &report->doc;
	struct row total = tally_total(&calls->methods);

	doc_flag(doc, figures, "mixed_threads", calls->mixed_threads);
	doc_number(doc, figures, "calls", total.count);
	doc_number(doc, figures, "self_ns", total.self_ns);

	json_t *list = doc_list(doc, figures, "methods");
	vec_each(row, &calls->methods.rows) {
		json_t *method = tally_describe(report, row->key, list);

		doc_number(doc, method, "calls", row->count);
		doc_number(doc, method, "self_ns", row->self_ns);
		doc_number(doc, method, "total_ns", row->total_ns);
		tally_describe_traces(&calls->methods, report, row->key, method, "traces");
	}
	doc_rank(doc, list, report->options->method_rank);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (!flag_at(figures, "recorded"))
		return;
	out_format(out, "\nMethod call summary\n%8s %8s %10s Method name\n", "Total(ms)",
	           "Self(ms)", "Calls");
	doc_each_top(row, figures, "methods", report_top(options, SIZE_MAX)) {
		uint64_t total_ms = number_at(row, "total_ns") / NS_PER_MS;

		if (!total_ms && !options->verbose && !options->top)
			continue;
		out_format(out, "%8" PRIu64 " %8" PRIu64 " %10" PRIu64 " %s\n", total_ms,
		           number_at(row, "self_ns") / NS_PER_MS, number_at(row, "calls"),
		           text_at(row, "name"));
		tally_print_traces(row, "traces", "calls", options, out);
	}
	out_format(out, "Total calls: %" PRIu64 "\n", number_at(figures, "calls"));
	if (flag_at(figures, "mixed_threads"))
		out_text(out, "(the calls have no thread, as from Mono 4.6: "
		              "times are sound only while one thread runs)\n");
}

static void release(void *state)
{
	struct calls *calls = state;

	tally_free(&calls->methods);
	calltree_free(&calls->trace_cache);
}

const struct section section_call = {
	.name = "call",
	.needs = KIND_BIT(MLPD_ENTER),
	.events = "calls",
	.recording = TO_RECORD_CALLS,
	.size = sizeof(struct calls),
	.needs_stacks = true,
	.traces = true,
	.wants_returns = wants_returns,
	.on_return = on_return,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};

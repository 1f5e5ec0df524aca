/* The call section: the calls and times from method_times, by the name of the method. */
#include "base/units.h"
#include "report/tally.h"

struct calls {
	struct tally methods;
	struct calltree callees; /* numbers each pair of a caller's trace and a method, from 1 */
	VEC(uint32_t) callee_traces; /* by that number, less 1 */
	bool mixed_threads;
};

/* The trace of the frame at `depth`, whose callers must have `path_node` set. 0 on failure. */
static uint32_t find_trace(struct calls *calls, struct report *report, size_t depth)
{
	const struct call_frame *frames = report->method_times.stack->frames.items,
				*frame = &frames[depth];
	uint32_t callee =
		calltree_child(&calls->callees, depth ? frame[-1].path_node : 0, NODE_METHOD,
	                       report->method_times.tree.nodes.items[frame->node].frame);

	if (unlikely(callee > calls->callee_traces.count)) {
		uint32_t trace =
			tally_find_trace(&calls->methods, report,
		                         report_method(report, frame->method, frame->time_ns),
		                         (struct stack_view){.frames = frames, .depth = depth});

		report_check(report, vec_push(&calls->callee_traces, trace));
	}
	report_check(report, callee);
	return report->failed ? 0 : calls->callee_traces.items[callee - 1];
}

static void on_return(void *state, struct report *report, const struct call_frame *frame)
{
	struct calls *calls = state;
	struct callstack *stack = report->method_times.stack;
	size_t depth = stack->frames.count;

	if (frame->is_context || depth == 1 || report->failed ||
	    !report_check(report, calls->callees.slots || calltree_init(&calls->callees)))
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

	calltree_free(&calls->callees);
	calls->callee_traces.count = 0;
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
	struct columns columns = {
		.count = "calls", .self_ns = "self_ns", .total_ns = "total_ns", .traces = "traces"};
	struct row total = tally_total(&calls->methods);

	doc_flag(figures, "mixed_threads", calls->mixed_threads);
	doc_number(figures, "calls", total.count);
	doc_number(figures, "self_ns", total.self_ns);
	tally_describe(&calls->methods, report, &columns, doc_list(figures, "methods"),
	               report->options->method_rank);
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
	doc_print(out, figures, "Total calls: %(calls)d\n");
	if (flag_at(figures, "mixed_threads"))
		out_text(out, "(the calls have no thread, as from Mono 4.6: "
		              "times are sound only while one thread runs)\n");
}

static void release(void *state)
{
	struct calls *calls = state;

	tally_free(&calls->methods);
	calltree_free(&calls->callees);
	free(calls->callee_traces.items);
}

const struct section section_call = {
	.name = "call",
	.needs = KIND_BIT(MLPD_ENTER),
	.events = "calls",
	.recording = TO_RECORD_CALLS,
	.size = sizeof(struct calls),
	.needs_stacks = true,
	.traces = true,
	.on_return = on_return,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};

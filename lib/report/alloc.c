/* The alloc section: objects and bytes by class. */
#include "report/tally.h"
#include "trace/stack_cache.h"

struct allocs {
	struct tally by_class, by_vtable; /* by id in this process, until the names are known */
	struct tally classes;
	struct stack_cache traces; /* by the backtraces and ids of this process */
	bool estimated;
};

static void add_trace(struct allocs *allocs, struct report *report, struct tally *by_id,
                      struct class_id klass, const struct mlpd_event *e, uint64_t bytes)
{
	const struct process *process = report->process;
	struct tally *tally = report->names_known ? &allocs->classes : by_id;
	uint32_t uncached = 0, *trace = NULL;

	if (!report->names_known || !(process->methods.varies || process_reuses_classes(process)))
		trace = stack_cache_find(&allocs->traces,
		                         (struct stack_context){klass.id, klass.role}, e);
	trace = trace ? trace : &uncached;
	if (!*trace) {
		struct stack_view view = site_stack(report->method_times.stack, e);
		uint64_t key =
			report->names_known ? report_class(report, klass, e->time_ns) : klass.id;

		*trace = view.depth ? tally_find_trace(tally, report, key, view) : 0;
	}
	tally_add_trace(tally, *trace, bytes);
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct allocs *allocs = state;
	struct class_id klass = class_id_of(e->alloc.klass, e->alloc.vtable);
	struct tally *by_id = klass.role == ROLE_VTABLE ? &allocs->by_vtable : &allocs->by_class;
	struct allocated allocated = sampling_allocated(report->process->sampling.alloc_mean, e);

	if (report->names_known && process_reuses_classes(report->process))
		tally_add(&allocs->classes, report, report_class(report, klass, e->time_ns),
		          allocated.objects, allocated.bytes);
	else
		tally_add(by_id, report, klass.id, allocated.objects, allocated.bytes);
	if (report->options->traces)
		add_trace(allocs, report, by_id, klass, e, allocated.bytes);
}

static void discard(void *state)
{
	struct allocs *allocs = state;

	tally_free(&allocs->by_class);
	tally_free(&allocs->by_vtable);
	stack_cache_free(&allocs->traces);
}

static void end(void *state, struct report *report)
{
	struct allocs *allocs = state;

	allocs->estimated |= report->process->sampling.alloc_mean != 0;
	tally_add_named(&allocs->classes, report, &allocs->by_class, ROLE_CLASS);
	tally_add_named(&allocs->classes, report, &allocs->by_vtable, ROLE_VTABLE);
	discard(allocs);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct allocs *allocs = state;
	struct columns columns = {.count = "count", .bytes = "bytes", .traces = "traces"};
	struct row total = tally_total(&allocs->classes);

	doc_flag(figures, "estimated", allocs->estimated);
	tally_describe_row(&total, &columns, figures);
	tally_describe(&allocs->classes, report, &columns, doc_list(figures, "classes"),
	               report->options->class_rank);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (!flag_at(figures, "recorded"))
		return;
	out_format(out, "\nAllocation summary\n%10s %10s %8s Type name\n", "Bytes", "Count",
	           "Average");
	doc_each_top(row, figures, "classes", report_top(options, SIZE_MAX)) {
		uint64_t bytes = number_at(row, "bytes"), count = number_at(row, "count");

		out_format(out, "%10" PRIu64 " %10" PRIu64 " %8" PRIu64 " %s\n", bytes, count,
		           average(bytes, count), text_at(row, "name"));
		tally_print_traces(row, "traces", "bytes", options, out);
	}
	doc_print(out, figures, "Total memory allocated: %(bytes)d bytes in %(count)d objects\n");
	if (flag_at(figures, "estimated"))
		out_text(out, "(estimates, since allocations were sampled)\n");
}

static void release(void *state)
{
	discard(state);
	tally_free(&((struct allocs *)state)->classes);
}

const struct section section_alloc = {
	.name = "alloc",
	.needs = KIND_BIT(MLPD_ALLOC),
	.events = "allocations",
	.recording = TO_RECORD_ALLOCS,
	.size = sizeof(struct allocs),
	.kinds = KIND_BIT(MLPD_ALLOC),
	.traces = true,
	.on_event = on_event,
	.end = end,
	.discard = discard,
	.describe = describe,
	.print = print,
	.free = release,
};

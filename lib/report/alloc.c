/* The alloc section: objects and bytes by class. */
#include "report/tally.h"

struct allocs {
	struct tally by_class, by_vtable; /* by id in this process, until the names are known */
	struct tally classes;
	bool estimated;
};

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct allocs *allocs = state;
	const struct process *process = report->process;
	struct class_id klass = class_id_of(e->alloc.klass, e->alloc.vtable);
	struct allocated allocated = sampling_allocated(process->sampling.alloc_mean, e);

	if (!report->names_known ||
	    !(report->options->traces || process->classes.varies || process->vtables.varies)) {
		tally_add(klass.role == ROLE_VTABLE ? &allocs->by_vtable : &allocs->by_class,
		          report, klass.id, allocated.objects, allocated.bytes);
		return;
	}

	uint32_t label = report_class(report, klass, e->time_ns);
	tally_add(&allocs->classes, report, label, allocated.objects, allocated.bytes);
	tally_trace(&allocs->classes, report, label, e, allocated.bytes);
}

static void discard(void *state)
{
	tally_free(&((struct allocs *)state)->by_class);
	tally_free(&((struct allocs *)state)->by_vtable);
}

static void end(void *state, struct report *report)
{
	struct allocs *allocs = state;
	struct tally *classes = &allocs->classes;

	allocs->estimated |= report->process->sampling.alloc_mean != 0;
	vec_each(row, &allocs->by_class.rows)
		tally_add(classes, report, report_class(report, class_id_of(row->key, 0), 0),
		          row->count, row->bytes);
	vec_each(row, &allocs->by_vtable.rows)
		tally_add(classes, report, report_class(report, class_id_of(0, row->key), 0),
		          row->count, row->bytes);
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

/* The alloc section: objects and bytes by class. */
#include "report/tally.h"
#include "trace/alloc_sites.h"

struct allocs {
	/* By id in this process, until the names are known. */
	struct tally by_class, by_vtable;
	struct alloc_sites sites; /* in their place, with --traces */
	struct tally classes;
	bool estimated;
};

static bool needs_names_now(const struct report *report)
{
	return report->names_known &&
	       (process_reuses_classes(report->process) ||
	        (report->options->traces && report->process->methods.varies));
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct allocs *allocs = state;
	struct class_id klass = class_id_of(e->alloc.klass, e->alloc.vtable);
	struct allocated allocated = sampling_allocated(report->process->sampling.alloc_mean, e);

	if (needs_names_now(report)) {
		uint32_t label = report_class(report, klass, e->time_ns);

		tally_add(&allocs->classes, report, label, allocated.objects, allocated.bytes);
		tally_trace(&allocs->classes, report, label, e, allocated.bytes);
	} else if (report->options->traces) {
		struct allocated *sums = alloc_sites_find(
			&allocs->sites, e, report->method_times.stack,
			tally_folds_traces(report) ? SIZE_MAX : report->options->max_frames);

		if (report_check(report, sums))
			*sums = (struct allocated){sums->objects + allocated.objects,
			                           sums->bytes + allocated.bytes};
	} else {
		tally_add(klass.role == ROLE_VTABLE ? &allocs->by_vtable : &allocs->by_class,
		          report, klass.id, allocated.objects, allocated.bytes);
	}
}

static void discard(void *state)
{
	struct allocs *allocs = state;

	tally_free(&allocs->by_class);
	tally_free(&allocs->by_vtable);
	alloc_sites_free(&allocs->sites);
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
	for (size_t site = 0; site < allocs->sites.sums.count; site++) {
		struct allocated sums = allocs->sites.sums.items[site];
		struct stack_view view;
		uint32_t label =
			report_class(report, alloc_sites_describe(&allocs->sites, site, &view), 0);

		tally_add(classes, report, label, sums.objects, sums.bytes);
		if (view.depth)
			tally_add_trace(classes, tally_find_trace(classes, report, label, view),
			                sums.bytes);
	}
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

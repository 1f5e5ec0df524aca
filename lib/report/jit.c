/* The jit section: compiled methods, and the runtime's helper code. */
#include "report/tally.h"
#include "wire/enum_names.h"

struct jit {
	struct tally latest; /* by method: the count (0 or 1) and bytes of its last code range */
	uint64_t methods, bytes;
	struct tally helpers; /* by kind */
};

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct jit *jit = state;

	if (e->kind == MLPD_HELPER) {
		if (report_selects(report, e))
			tally_add(&jit->helpers, report, e->helper.kind, 1, e->helper.size);
		return;
	}

	/* Later versions write the event on the profiler's thread, not the compiling thread. */
	bool by_compiler = !dialect_has(&report->process->dialect, HAS_HELPERS);
	if (by_compiler ? !report_selects(report, e)
	                : !filter_state_in_window(&report->selected, e->time_ns))
		return;

	struct row *row = tally_row(&jit->latest, report, e->jit.method);
	bool has_code = e->jit.address && e->jit.size < MAX_METHOD_BYTES;
	row->count = has_code ? 1 : 0;
	row->bytes = has_code ? e->jit.size : 0;
}

static void end(void *state, struct report *report)
{
	struct jit *jit = state;
	struct row total = tally_total(&jit->latest);

	(void)report;
	jit->methods += total.count;
	jit->bytes += total.bytes;
	tally_free(&jit->latest);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct jit *jit = state;
	struct columns columns = {.count = "count", .bytes = "bytes", .words = helper_names};
	struct row helpers = tally_total(&jit->helpers);

	doc_number(figures, "compiled_methods", jit->methods);
	doc_number(figures, "code_bytes", jit->bytes);
	doc_number(figures, "helpers", helpers.count);
	doc_number(figures, "helper_bytes", helpers.bytes);
	tally_describe(&jit->helpers, report, &columns, doc_list(figures, "helper_kinds"), "bytes");
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	doc_print(out, figures,
	          "\nJIT summary\n"
	          "\tCompiled methods: %(compiled_methods)d\n"
	          "\tGenerated code size: %(code_bytes)d\n"
	          "\tJIT helpers: %(helpers)d\n"
	          "\tJIT helpers code size: %(helper_bytes)d\n");
	if (length_at(figures, "helper_kinds"))
		out_format(out, "\t%10s %10s Helper kind\n", "Bytes", "Count");
	doc_each_top(kind, figures, "helper_kinds", report_top(options, SIZE_MAX))
		doc_print(out, kind, "\t%(bytes)10d %(count)10d %(name)s\n");
}

static void release(void *state)
{
	struct jit *jit = state;

	tally_free(&jit->latest);
	tally_free(&jit->helpers);
}

const struct section section_jit = {
	.name = "jit",
	.needs = KIND_BIT(MLPD_JIT) | KIND_BIT(MLPD_HELPER),
	.events = "compiled methods",
	.recording = "mlpd-record, or mono --profile=log",
	.size = sizeof(struct jit),
	.kinds = KIND_BIT(MLPD_JIT) | KIND_BIT(MLPD_HELPER),
	.on_event = on_event,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};

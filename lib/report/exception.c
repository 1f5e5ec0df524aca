/* The exception section: throws by class and by site, and the clauses that ran. */
#include "report/tally.h"
#include "trace/thrown_classes.h"
#include "wire/enum_names.h"

#define USUAL_ROWS 20

struct exceptions {
	struct thrown_classes thrown;
	struct tally classes, sites, clauses;
	uint64_t unknown; /* throws whose class is unknown */
	struct report *report;
};

static void preview(void *state, struct report *report, const struct mlpd_event *e)
{
	struct exceptions *x = state;

	report_check(report, thrown_classes_preview(&x->thrown, e));
}

static void begin(void *state, struct report *report)
{
	struct exceptions *x = state;

	x->report = report;
	thrown_classes_begin(&x->thrown, report->process);
}

static void on_throw(struct exceptions *x, struct report *report, const struct mlpd_event *e)
{
	tally_add(&x->sites, report, report_site(report, e), 1, 0);
	tally_trace(&x->sites, report, 0, e, 1);
	if (!x->thrown.kinds)
		x->unknown++;
	else if (!report->failed)
		report_check(report,
		             thrown_classes_add_throw(&x->thrown, e, (struct throw_context){0},
		                                      &report->error) == 0);
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct exceptions *x = state;

	if (e->kind == MLPD_CLAUSE)
		tally_add(&x->clauses, report, e->clause.kind, 1, 0);
	else if (e->kind == MLPD_THROW)
		on_throw(x, report, e);
	else if (KIND_BIT(e->kind) & x->thrown.kinds && !report->failed)
		report_check(report,
		             thrown_classes_add_objects(&x->thrown, e, &report->error) == 0);
}

static void count_class(void *state, const struct throw_context *context, struct class_id klass,
                        uint64_t named_ns)
{
	struct exceptions *x = state;

	(void)context;
	if (klass.id)
		tally_add(&x->classes, x->report, report_class(x->report, klass, named_ns), 1, 0);
	else
		x->unknown++;
}

static void end(void *state, struct report *report)
{
	struct exceptions *x = state;

	report_check(report,
	             thrown_classes_finish(&x->thrown, count_class, x, &report->error) == 0);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct exceptions *x = state;
	struct columns throws = {.count = "throws"},
		       clauses = {.count = "count", .words = clause_names};

	doc_number(figures, "throws", tally_total(&x->sites).count);
	doc_number(figures, "unknown_class", x->unknown);
	tally_describe(&x->classes, report, &throws, doc_list(figures, "classes"), "throws");
	tally_describe(&x->sites, report, &throws, doc_list(figures, "sites"), "throws");
	tally_describe_traces(&x->sites, report, 0, figures, "traces");
	tally_sort(&x->clauses);
	tally_describe(&x->clauses, report, &clauses, doc_list(figures, "clauses"), NULL);
}

static void print_throws(const json_t *figures, const char *key, const char *title,
                         const struct report_options *options, struct out *out)
{
	if (length_at(figures, key))
		out_format(out, "\t%10s %s\n", "Count", title);
	doc_each_top(row, figures, key, report_top(options, USUAL_ROWS))
		doc_print(out, row, "\t%(throws)10d %(name)s\n");
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	doc_print(out, figures, "\nException summary\n\tThrows: %(throws)d\n");
	tally_print_traces(figures, "traces", "throws", options, out);
	doc_each(clause, figures, "clauses")
		doc_print(out, clause, "\tExecuted %(name)s clauses: %(count)d\n");
	print_throws(figures, "sites", "Thrown in", options, out);
	print_throws(figures, "classes", "Class thrown", options, out);
	if (number_at(figures, "unknown_class"))
		doc_print(
			out, figures,
			"\t(%(unknown_class)d of unknown class, which only the allocation tells)\n");
	section_print_lack(&section_exception, figures, out);
}

static void release(void *state)
{
	struct exceptions *x = state;

	thrown_classes_free(&x->thrown);
	tally_free(&x->classes);
	tally_free(&x->sites);
	tally_free(&x->clauses);
}

const struct section section_exception = {
	.name = "exception",
	.needs = KIND_BIT(MLPD_THROW),
	.events = "throws",
	.recording = TO_RECORD_THROWS,
	.size = sizeof(struct exceptions),
	.kinds = KIND_RANGE(MLPD_THROW, MLPD_CLAUSE) | THROWN_CLASS_KINDS,
	.needs_stacks = true,
	.previews = KIND_BIT(MLPD_THROW),
	.preview = preview,
	.begin = begin,
	.on_event = on_event,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};

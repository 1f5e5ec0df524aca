/* The coverage section: methods by assembly and class, and hits by line of source. */
#include "report/coverage_lines.h"
#include "report/coverage_totals.h"
#include "report/section.h"

struct coverage {
	struct coverage_totals totals;
	struct coverage_lines lines;
};

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct coverage *coverage = state;

	if (e->kind == MLPD_COVERAGE_ASSEMBLY)
		coverage_totals_assembly(&coverage->totals, &report->doc, &e->coverage_assembly);
	else if (e->kind == MLPD_COVERAGE_CLASS)
		coverage_totals_class(&coverage->totals, &report->doc, &e->coverage_class);
	else if (e->kind == MLPD_COVERAGE_METHOD)
		report_check(report, coverage_lines_method(&coverage->lines, &e->coverage_method));
	else
		report_check(report,
		             coverage_lines_statement(&coverage->lines, &e->coverage_statement));
}

static void end(void *state, struct report *report)
{
	struct coverage *coverage = state;

	(void)report;
	coverage_totals_end(&coverage->totals);
	coverage_lines_end(&coverage->lines);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct coverage *coverage = state;
	struct doc *doc = &report->doc;

	doc_rank(doc, doc_share(doc, figures, "assemblies", &coverage->totals.assemblies), NULL);
	doc_each(assembly, figures, "assemblies")
		doc_rank(doc, json_object_get(assembly, "classes"), NULL);
	coverage_lines_describe(&coverage->lines, doc, doc_list(doc, figures, "files"));
}

static void print_counts(const json_t *counts, struct out *out)
{
	uint64_t methods = number_at(counts, "methods"), covered = number_at(counts, "covered");
	uint64_t run = covered + number_at(counts, "partly_covered");

	/* Old Monos count wrappers as covered, but not as methods. */
	if (methods)
		out_format(out, " %" PRIu64, run < methods ? run * 100 / methods : 100);
	else
		out_text(out, " ?");
	out_format(out, "%% covered (%" PRIu64 " methods - %" PRIu64 " covered)\n", methods,
	           covered);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	(void)options;
	if (flag_at(figures, "recorded"))
		out_text(out, "\nCoverage Summary:\n");
	doc_each(assembly, figures, "assemblies") {
		out_format(out, "\t%s (%s)", text_at(assembly, "name"), text_at(assembly, "file"));
		print_counts(assembly, out);
		doc_each(klass, assembly, "classes") {
			out_format(out, "\t\t%s", text_at(klass, "name"));
			print_counts(klass, out);
		}
	}
}

static void release(void *state)
{
	struct coverage *coverage = state;

	end(coverage, NULL);
	json_decref(coverage->totals.assemblies);
	coverage_lines_free(&coverage->lines);
}

const struct section section_coverage = {
	.name = "coverage",
	.needs = KINDS_COVERAGE,
	.events = "coverage",
	.recording = "mlpd-record --coverage",
	.size = sizeof(struct coverage),
	.kinds = KINDS_COVERAGE,
	.on_event = on_event,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};

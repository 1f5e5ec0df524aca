/* mlpd-report: prints the summaries of mprof-report and more, compares them, and checks limits. */
#include "bin/report_read.h"
#include "bin/report_stacks.h"
#include "cli/load_profile.h"
#include "cli/output.h"
#include "formats/lcov.h"
#include "report/compare.h"
#include "report/metrics.h"
#include "report/saved.h"

static const struct format formats[] = {
	[REPORT_TEXT] = {.name = "text", .extensions = {"txt"}},
	[REPORT_JSON] = {.name = "json"},
	[REPORT_LCOV] = {.name = "lcov", .extensions = {"info"}},
	{0},
};

static const struct tool tool = {
	"mlpd-report",
	"Usage: mlpd-report [OPTION]... [FILE]...\n"
	"Sum Mono profiler traces up as mprof-report does, compare them, or set limits.\n"
	"\n"
	"      --reports=LIST header, jit, gc, sample, alloc, call, metadata, exception,\n"
	"                     monitor, thread, domain, context, heapshot, counters,\n"
	"                     coverage, native and latency; or summary, stats, slowest\n"
	"      --source METHOD  weigh its lines, in files here or under --source-dir\n"
	"      --traces       show backtraces, of --maxframes=N frames (6)\n"
	"      --method-sort=total|self|calls, --alloc-sort=bytes|count,\n"
	"      --counters-sort=time|category\n"
	"      --track=ADDRESS,..., --find=T:CLASS, --find=S:SIZE  follow those objects\n"
	"      --method NAME  list the slowest calls of that method\n"
	"      --verbose      every row and reading; -n, --top N shows only N rows\n"
	"      --idle, --wrappers, --short-names, --csharp, --no-native, --lines\n"
	"                     as in mlpd-stack; also --of for --source and --explain\n"
	"      --diff BASE    compare with an earlier trace or JSON report\n"
	"      --explain      name the methods behind the changes; see --normalize\n" THRESHOLDS_HELP
		SELECTION_HELP
	"  -f, --format NAME  text, json or lcov; by default as the name of -o says\n" OUTPUT_HELP
	"\n"
	"Examples:\n"
	"  mlpd-report --reports=summary app.mlpd\n"
	"  mlpd-report --reports=alloc,gc --traces -n 10 app.mlpd\n"
	"  mlpd-report --diff main.json --fail-above alloc-bytes=+5% app.mlpd\n",
	formats,
};

struct results {
	struct report report;
	json_t *root, *base;
};

static bool measure(void *context, const struct limit *limit, bool of_base, uint64_t *value,
                    struct out *why)
{
	const struct results *results = context;
	const struct metric_place *place = metric_place(limit->metric);
	const json_t *figures =
		metric_figures(limit->metric, of_base ? results->base : results->root, why);

	if (figures && limit->klass)
		return metric_of_class(limit->metric, figures, limit->klass,
		                       of_base ? NULL : &results->report, value, why);
	*value = number_at(figures, place->key);
	if (figures && !of_base && place->section->explain)
		place->section->explain(figures, why);
	return figures;
}

/* Warns of the sections that the user has named and the trace lacks; fails if it lacks them all. */
static void check_recorded(struct cli *cli, const struct report_plan *plan,
                           const struct results *results)
{
	struct out lacks = {0}, contents = {0};
	size_t missing = 0;

	for (size_t i = 0; i < plan->shown; i++) {
		const struct section *section = plan->options.sections.items[i];

		if (flag_at(json_object_get(results->root, section->name), "recorded"))
			continue;
		out_text(&lacks, missing++ ? "; and " : "");
		section_format_lack(section, &lacks);
	}
	if (missing)
		(missing < plan->shown ? cli_note : cli_error)(
			cli, "the trace has %s (it holds %s)", out_string(&lacks),
			describe_contents(results->report.kinds, false, &contents));
	if (missing == plan->shown)
		exit(STATUS_FAILED);
	out_free(&lacks);
	out_free(&contents);
}

/* Without this check, --method on a trace without calls would show only the slowest pauses. */
static void check_calls(struct cli *cli, const struct report_plan *plan, uint64_t kind_set)
{
	if (!plan->methods.patterns.count || (kind_set | cli->kinds_before) & KIND_BIT(MLPD_ENTER))
		return;
	(plan->shown > 1 ? cli_note : cli_fail)(
		cli, "--method needs calls, and the trace has none; record with " TO_RECORD_CALLS
		     "; --stack picks what else happened under a method");
}

static void check_results(struct cli *cli, const struct report_plan *plan,
                          const struct results *results)
{
	const json_t *track = json_object_get(results->root, section_track.name);

	if (plan->named)
		check_recorded(cli, plan, results);
	check_calls(cli, plan, results->report.kinds);
	if (track && !length_at(track, "events"))
		cli_fail(cli, "no such object: %s",
		         results->report.kinds & KIND_BIT(MLPD_ALLOC)
		                 ? "--reports=alloc lists the classes and their sizes"
		                 : "the trace has no allocations; record with mlpd-record --alloc");
	if (cli->format == REPORT_LCOV &&
	    !length_at(json_object_get(results->root, section_coverage.name), "files"))
		cli_fail(cli,
		         "the coverage has no lines of source; compile with -debug, and keep the "
		         ".mdb or .pdb file beside the program");
	if (results->base && !length_at(results->root, "diff") && !plan->thresholds.limits.count)
		cli_fail(cli, "nothing to compare: the two sides have no metric in common; "
		              "see --list-metrics");
}

static void print_hints(struct cli *cli, const struct report_plan *plan,
                        const struct results *results)
{
	if (plan->wants_lines && !results->report.has_lines)
		cli_note(cli, NO_LINES_NOTE);
	if (cli->format != REPORT_TEXT)
		return;
	if (results->report.is_led_by_unnamed)
		cli_note(cli, "the hottest functions are parts of Mono without names; --no-native "
		              "counts them for their managed callers, and Mono's symbols "
		              "(mono-runtime-dbg on Debian) name them in a new recording");
	if (results->base && results->report.kinds & KIND_BIT(MLPD_SAMPLE))
		cli_note(cli, "these rows rank self samples; with a trace as the base, --explain "
		              "names the method behind each change");
}

static void print(const struct report_plan *plan, const struct results *results, struct out *out)
{
	for (size_t i = 0; i < plan->shown; i++) {
		const struct section *section = plan->options.sections.items[i];

		if (section->print_root)
			section->print_root(results->root, &plan->options, out);
		else if (!results->base || !metrics_use(section))
			section->print(json_object_get(results->root, section->name),
			               &plan->options, out);
	}
	if (results->base)
		compare_print(results->root, &plan->options, out);
}

static void run_sections(struct cli *cli, struct report_plan *plan, struct output *output)
{
	struct results results = {0};

	results.root = report_read(cli, plan, &results.report);
	if (plan->bases.count) {
		results.base = report_read_base(cli, plan);
		compare_describe(results.root, results.base);
	}
	check_results(cli, plan, &results);

	struct out *out = output_stream(output);
	if (cli->format == REPORT_JSON)
		saved_write(results.root, out);
	else if (cli->format == REPORT_LCOV)
		lcov_write(json_object_get(results.root, section_coverage.name), out);
	else
		print(plan, &results, out);
	output_close(output);
	print_hints(cli, plan, &results);
	thresholds_check(&plan->thresholds, cli, measure, &results);
	json_decref(results.root);
	json_decref(results.base);
	report_free(&results.report);
}

int main(int argc, char **argv)
{
	struct report_plan plan;
	struct output output;
	struct cli cli;

	report_plan_read(&plan, &cli, &tool, argc, argv);
	output_open(&output, &cli, false);
	if (plan.source)
		report_source(&cli, &plan, &output);
	else if (plan.explains)
		report_explain(&cli, &plan, &output);
	else
		run_sections(&cli, &plan, &output);
	report_plan_free(&plan);
	return cli_finish(&cli);
}

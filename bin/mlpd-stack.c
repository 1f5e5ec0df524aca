/* mlpd-stack: adds traces up into weighted stacks, and draws them. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/load_profile.h"
#include "cli/output.h"
#include "formats/flame.h"
#include "formats/folded.h"
#include "formats/speedscope.h"
#include "trace/advice.h"

enum {
	FOLDED,
	SVG,
	HTML,
	SPEEDSCOPE
};

static const struct format formats[] = {
	[FOLDED] = {.name = "folded", .extensions = {"txt"}},
	[SVG] = {.name = "svg"},
	[HTML] = {.name = "html", .extensions = {"htm"}},
	[SPEEDSCOPE] = {.name = "speedscope", .extensions = {"json"}},
	{0},
};

static view_writer *const writers[] = {
	[FOLDED] = folded_write,
	[SVG] = flame_write_svg,
	[HTML] = flame_write_html,
	[SPEEDSCOPE] = speedscope_write,
};

_Static_assert(COUNT_OF(writers) == COUNT_OF(formats) - 1, "each format has a writer");

static const struct tool tool = {
	"mlpd-stack",
	"Usage: mlpd-stack [OPTION]... [FILE]...\n"
	"Add Mono profiler traces up into a flame graph, or into folded stacks.\n"
	"\n" WEIGHT_HELP "      --idle         keep the samples of sleeping threads\n"
	"      --wrappers     keep the runtime's wrapper frames\n"
	"      --by-thread    make the thread the root frame; --by-span, the span\n"
	"      --reverse      put leaves first\n"
	"      --short-names  drop namespaces and signatures\n" CSHARP_HELP NO_NATIVE_HELP
	"      --lines        end each frame in its line; --offsets, in its code offset\n"
	"      --diff BASE    compare with an earlier trace, which --normalize scales\n"
	"      --diff-faster  compare the spans of --slower-than with the faster ones\n"
	"      --title TEXT   the heading of a graph\n" SELECTION_HELP
	"  -f, --format NAME  folded, svg, html or speedscope; by default as the name\n"
	"                     of -o says (.svg, .html, .json), else folded\n" OUTPUT_HELP "\n"
	"Examples:\n"
	"  mlpd-stack -o app.html app.mlpd\n"
	"  mlpd-stack --of alloc-bytes --reverse --short-names app.mlpd\n"
	"  mlpd-stack --diff before.mlpd --normalize -o change.svg after.mlpd\n",
	formats,
};

struct comparison {
	struct strvec bases;
	bool with_faster; /* the base is the same files, with the spans that are not slow */
	bool normalize;
};

static void check_usage(struct cli *cli, const struct view *view, struct comparison *wanted)
{
	const struct span_times *times = &cli->selection.span_times;
	bool compares = wanted->bases.count || wanted->with_faster;

	if (wanted->normalize && !compares)
		cli_misuse(cli, "--normalize scales the trace of --diff BASE, and there is none");
	if (compares && cli->format == SPEEDSCOPE)
		cli_misuse(cli, "speedscope cannot show a comparison; "
		                "--diff works with -f folded, svg and html");
	if (wanted->with_faster && (wanted->bases.count || !times->has_slower || times->has_start))
		cli_misuse(cli, "--diff-faster needs --slower-than TIME, and takes neither --diff "
		                "nor --began-at");
	cli_check_bases(cli, &wanted->bases);
	if (view->title && cli->format == FOLDED)
		cli_misuse(cli, "folded stacks have no title; "
		                "--title works with -f svg, html and speedscope");
}

/* Returns the base's total, had there been as many of the faster spans as of the slow ones. */
static uint64_t load_faster_spans(struct cli *cli, const struct profile *slow, struct profile *base)
{
	struct selection *selection = &cli->selection;
	uint64_t slow_spans = selection->picked_spans;

	selection->span_times = (struct span_times){.has_faster = true,
	                                            .faster_ns = selection->span_times.slower_ns};
	selection->picked_spans = selection->named_spans = 0;
	load_base_profile(cli, &cli->files, slow, base);
	cli_note(cli,
	         "comparing %" PRIu64 " slow spans with %" PRIu64 " faster ones, scaled to as many",
	         slow_spans, selection->picked_spans);
	return (uint64_t)fmin(round((double)profile_total(base) * (double)slow_spans /
	                            (double)MAX(selection->picked_spans, 1)),
	                      0x1p62);
}

static void compare(struct cli *cli, const struct comparison *wanted, struct view *view)
{
	uint64_t total = 0;
	struct mlpd_error error;
	struct profile base;

	if (wanted->with_faster)
		total = load_faster_spans(cli, view->profile, &base);
	else
		load_base_profile(cli, &wanted->bases, view->profile, &base);
	if (wanted->normalize)
		total = profile_total(view->profile);
	if (view_compare(view, &base, &error) < 0 ||
	    ((wanted->normalize || wanted->with_faster) && view_normalize(view, total, &error) < 0))
		cli_fail(cli, "%s", error.message);
	profile_free(&base);
}

int main(int argc, char **argv)
{
	struct profile profile;
	struct profile_options wanted = {0};
	struct view view = {.profile = &profile};
	struct comparison comparison = {0};
	const char *weight = NULL, *snapshot = NULL;
	const struct option options[] = {
		{.name = "of", .text = &weight, .choices = weight_choices},
		{.name = "snapshot", .text = &snapshot},
		{.name = "idle", .flag = &wanted.idle},
		{.name = "wrappers", .flag = &wanted.frames.wrappers},
		{.name = "by-thread", .flag = &view.by_thread},
		{.name = "by-span", .flag = &wanted.by_span},
		{.name = "reverse", .flag = &view.reverse},
		{.name = "short-names", .flag = &wanted.frames.short_names},
		{.name = "csharp", .flag = &wanted.frames.csharp},
		{.name = "no-native", .flag = &wanted.frames.no_native},
		{.name = "lines", .flag = &wanted.frames.lines},
		{.name = "offsets", .flag = &wanted.offsets},
		{.name = "diff", .is_path = true, .list = &comparison.bases},
		{.name = "diff-faster", .flag = &comparison.with_faster},
		{.name = "normalize", .flag = &comparison.normalize},
		{.name = "title", .text = &view.title},
		{0},
	};
	struct mlpd_error error;
	struct output output;
	struct cli cli;

	cli_start(&cli, &tool, (const struct option *[]){options, NULL}, argc, argv);
	check_usage(&cli, &view, &comparison);
	wanted.spans.needs_some = true;
	parse_profile_options(&cli, weight, snapshot, &wanted);
	wanted.by_thread = view.by_thread || cli.format == HTML || cli.format == SPEEDSCOPE;
	output_open(&output, &cli, false);
	cli.reads_twice = comparison.with_faster;
	load_profile(&cli, &cli.files, &wanted, &profile);
	if (wanted.by_span && !profile.remarks.has_spans)
		cli_fail(&cli, "the trace has no spans; record with " TO_RECORD_SPANS);
	if (wanted.frames.lines && !profile.remarks.has_lines)
		cli_note(&cli, NO_LINES_NOTE);
	if (comparison.bases.count || comparison.with_faster)
		compare(&cli, &comparison, &view);
	output_check(&output, writers[cli.format](&view, output_stream(&output), &error), &error);
	output_close(&output);
	free(view.base);
	profile_free(&profile);
	free(comparison.bases.items);
	free(wanted.spans.patterns.items);
	return cli_finish(&cli);
}

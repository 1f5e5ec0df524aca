/* mlpd-stack: adds traces up into weighted stacks, and draws them. */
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
	"      --by-thread    make the thread the root frame\n"
	"      --reverse      put leaves first\n"
	"      --short-names  drop namespaces and signatures\n" CSHARP_HELP NO_NATIVE_HELP
	"      --lines        end each frame in its file and line\n"
	"      --offsets      add code offsets to frames (samples of versions 6 to 12)\n"
	"      --diff BASE    compare with an earlier trace, which --normalize scales\n"
	"      --title TEXT   the heading of a graph\n" SELECTION_HELP
	"  -f, --format NAME  folded, svg, html or speedscope; by default as the name\n"
	"                     of -o says (.svg, .html, .json), else folded\n" OUTPUT_HELP "\n"
	"Examples:\n"
	"  mlpd-stack -o app.html app.mlpd\n"
	"  mlpd-stack --of alloc-bytes --reverse --short-names app.mlpd\n"
	"  mlpd-stack --diff before.mlpd --normalize -o change.svg after.mlpd\n",
	formats,
};

static void check_usage(struct cli *cli, const struct view *view, const struct strvec *bases,
                        bool normalize)
{
	if (normalize && !bases->count)
		cli_misuse(cli, "--normalize scales the trace of --diff BASE, and there is none");
	if (bases->count && cli->format == SPEEDSCOPE)
		cli_misuse(cli, "speedscope cannot show a comparison; "
		                "--diff works with -f folded, svg and html");
	cli_check_bases(cli, bases);
	if (view->title && cli->format == FOLDED)
		cli_misuse(cli, "folded stacks have no title; "
		                "--title works with -f svg, html and speedscope");
}

static void compare(struct cli *cli, const struct strvec *files, bool normalize, struct view *view)
{
	struct mlpd_error error;
	struct profile base;

	load_base_profile(cli, files, view->profile, &base);
	if (view_compare(view, &base, &error) < 0 ||
	    (normalize && view_normalize(view, &error) < 0))
		cli_fail(cli, "%s", error.message);
	profile_free(&base);
}

int main(int argc, char **argv)
{
	struct profile profile;
	struct profile_options wanted = {0};
	struct view view = {.profile = &profile};
	struct strvec bases = {0};
	const char *weight = NULL, *snapshot = NULL;
	bool normalize = false;
	const struct option options[] = {
		{.name = "of", .text = &weight, .choices = weight_choices},
		{.name = "snapshot", .text = &snapshot},
		{.name = "idle", .flag = &wanted.idle},
		{.name = "wrappers", .flag = &wanted.frames.wrappers},
		{.name = "by-thread", .flag = &view.by_thread},
		{.name = "reverse", .flag = &view.reverse},
		{.name = "short-names", .flag = &wanted.frames.short_names},
		{.name = "csharp", .flag = &wanted.frames.csharp},
		{.name = "no-native", .flag = &wanted.frames.no_native},
		{.name = "lines", .flag = &wanted.frames.lines},
		{.name = "offsets", .flag = &wanted.offsets},
		{.name = "diff", .is_path = true, .list = &bases},
		{.name = "normalize", .flag = &normalize},
		{.name = "title", .text = &view.title},
		{0},
	};
	struct mlpd_error error;
	struct output output;
	struct cli cli;

	cli_start(&cli, &tool, (const struct option *[]){options, NULL}, argc, argv);
	check_usage(&cli, &view, &bases, normalize);
	parse_profile_options(&cli, weight, snapshot, &wanted);
	wanted.by_thread = view.by_thread || cli.format == HTML || cli.format == SPEEDSCOPE;
	output_open(&output, &cli, false);
	load_profile(&cli, &cli.files, &wanted, &profile);
	if (wanted.frames.lines && !profile.remarks.has_lines)
		cli_note(&cli, NO_LINES_NOTE);
	if (bases.count)
		compare(&cli, &bases, normalize, &view);
	output_check(&output, writers[cli.format](&view, output_stream(&output), &error), &error);
	output_close(&output);
	free(view.base);
	profile_free(&profile);
	free(bases.items);
	return cli_finish(&cli);
}

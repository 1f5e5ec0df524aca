/* mlpd-heap: shows the objects in the heap snapshots of a trace, and what keeps them alive. */
#include <stdlib.h>

#include "bin/heap_load.h"
#include "bin/heap_metrics.h"
#include "cli/load_profile.h"
#include "cli/output.h"
#include "cli/values.h"
#include "cli/warn.h"
#include "formats/heap.h"

#define TEXT_ROWS 20

enum {
	TEXT,
	JSON,
	FOLDED,
	SVG,
	HTML,
	HEAPSNAPSHOT
};

static const struct format formats[] = {
	[TEXT] = {.name = "text", .extensions = {"txt"}},
	[JSON] = {.name = "json"},
	[FOLDED] = {.name = "folded"},
	[SVG] = {.name = "svg"},
	[HTML] = {.name = "html", .extensions = {"htm"}},
	[HEAPSNAPSHOT] = {.name = "heapsnapshot"},
	{0},
};

static int (*const writers[])(const struct heap_query *, struct out *, struct mlpd_error *) = {
	[TEXT] = heap_query_write_text,     [JSON] = heap_query_write_json,
	[FOLDED] = heap_query_write_folded, [SVG] = heap_query_write_svg,
	[HTML] = heap_query_write_html,     [HEAPSNAPSHOT] = heap_query_write_heapsnapshot,
};

_Static_assert(COUNT_OF(writers) == COUNT_OF(formats) - 1, "each format has a writer");

static const struct tool tool = {
	"mlpd-heap",
	"Usage: mlpd-heap [OPTION]... [FILE]\n"
	"Show the classes in a heap snapshot of a Mono trace, and what keeps them alive.\n"
	"\n"
	"      --list         list the snapshots\n"
	"      --snapshot N   which one, from 0; by default the last\n"
	"      --leaks        rank the classes that keep growing, with what holds each\n"
	"      --paths CLASS  the shortest ways from a root to the objects of CLASS\n"
	"      --base-snapshot N, --diff BASE\n"
	"                     compare with an earlier snapshot, or with the trace BASE\n"
	"      --class CLASS  show only the rows of CLASS\n"
	"  -n, --top N        show N rows, or all for 0; in text 20 by default\n"
	"      --short-names  drop namespaces\n"
	"      --csharp       write names as C# has them\n"
	"      --reverse, --title TEXT\n"
	"                     of a flame graph: put the objects first; its heading\n" THRESHOLDS_HELP
	"      --from TIME, --to TIME\n"
	"                     read only the snapshots of that time\n"
	"  -f, --format NAME  text or json; folded, svg or html for a flame graph of\n"
	"                     retained bytes; heapsnapshot for Chrome DevTools\n" OUTPUT_HELP "\n"
	"Examples:\n"
	"  mlpd-heap --leaks app.mlpd\n"
	"  mlpd-heap --paths Texture app.mlpd\n"
	"  mlpd-heap --base-snapshot 1 -o growth.html app.mlpd\n"
	"  mlpd-heap --fail-above live-count:Texture=0 app.mlpd\n",
	formats,
};

/* The values of the options, as typed. */
struct heap_request {
	bool list, leaks;
	struct strvec paths, classes, bases;
	const char *snapshot, *base_snapshot, *top;
};

static void check_question(struct cli *cli, struct heap_request *r)
{
	bool compares = r->bases.count || r->base_snapshot;

	cli_check_bases(cli, &r->bases);
	if (cli->files.count > 1 || r->bases.count > 1)
		cli_misuse(cli, "snapshots of several traces do not add up; give one FILE, and "
		                "compare it with one other by --diff BASE");
	vec_each(pattern, &cli->selection.patterns)
		if (pattern->target == TARGET_METHOD)
			cli_misuse(cli,
			           "a snapshot has no stacks; --stack and --not-stack work with "
			           "mlpd-stack --of live-bytes");
	if (selection_picks_spans(&cli->selection))
		cli_misuse(cli, "a snapshot has no spans; mlpd-stack --of live-bytes --span NAME "
		                "shows what the spans have left alive");
	if ((r->list && r->leaks) || ((r->list || r->leaks) && r->paths.count))
		cli_misuse(cli, "give only one of --list, --leaks and --paths");
	if (r->list && (compares || r->snapshot || r->classes.count || r->top))
		cli_misuse(cli,
		           "--list shows every snapshot whole; leave it out to pick or compare");
	if (r->paths.count && (compares || r->classes.count))
		cli_misuse(cli, "--paths looks at one snapshot, and names its own classes; "
		                "leave out --diff, --base-snapshot and --class");
	if (r->leaks && r->bases.count)
		cli_misuse(cli, "--leaks follows the snapshots of one trace; "
		                "use --base-snapshot N for where to start, or --diff alone");
}

static void check_format(struct cli *cli, const struct heap_request *r,
                         const struct heap_query *query)
{
	if (cli->format > JSON &&
	    (query->question != QUESTION_CLASSES || r->classes.count || r->top))
		cli_misuse(cli,
		           "-f %s shows the whole heap; --list, --leaks, --paths, --class and "
		           "--top work with -f text and json",
		           formats[cli->format].name);
	if (cli->format == HEAPSNAPSHOT && (r->bases.count || r->base_snapshot))
		cli_misuse(cli, "-f heapsnapshot cannot show a comparison; the other formats can");
	if (query->title && cli->format != SVG && cli->format != HTML)
		cli_misuse(cli, "--title works with -f svg and html");
	if (query->reverse && (cli->format <= JSON || cli->format == HEAPSNAPSHOT))
		cli_misuse(cli, "--reverse works with -f folded, svg and html");
}

/* Reads the trace into analyses[0], and the trace of --diff into analyses[1]. */
static void load(struct cli *cli, const struct heap_request *r, const struct thresholds *thresholds,
                 struct heap_analysis analyses[static 2], struct heap_query *query)
{
	size_t number = parse_snapshot_number(cli, "snapshot", r->snapshot);
	size_t base_number = parse_snapshot_number(cli, "base-snapshot", r->base_snapshot);
	bool retains = (query->question == QUESTION_CLASSES && cli->format != HEAPSNAPSHOT) ||
	               heap_metrics_needs_dominators(thresholds);
	bool own_base = r->base_snapshot && !r->bases.count;
	enum heap_need need = retains ? NEED_DOMINATORS : r->list ? NEED_HISTOGRAM : NEED_GRAPH;
	struct input input;

	analyses[0].jobs = analyses[1].jobs = cli->jobs;
	analyses[0].keeps_last = need && number == SNAPSHOTS_LAST;
	analyses[0].detail = cli->format == HEAPSNAPSHOT  ? DETAIL_OFFSETS
	                     : r->leaks || r->paths.count ? DETAIL_NAMES
	                                                  : DETAIL_NONE;
	analyses[1].keeps_last = base_number == SNAPSHOTS_LAST;
	cli->accepts_steps = true;

	bool again = (need && !analyses[0].keeps_last) || (own_base && retains);
	input_open(&input, cli, cli->files.items[0], again ? INPUT_REWINDABLE : INPUT_ONCE);
	heap_load_analysis(&analyses[0], &input);
	heap_load_pick(&query->now, &analyses[0], &input, number);
	if (own_base)
		heap_load_pick(&query->base, &analyses[0], &input, base_number);
	heap_load_snapshot(&query->now, &input, need);
	if (own_base && retains)
		heap_load_snapshot(&query->base, &input, need);
	input_close(&input);
	if (!r->bases.count)
		return;
	input_open(&input, cli, r->bases.items[0],
	           analyses[1].keeps_last ? INPUT_ONCE : INPUT_REWINDABLE);
	heap_load_analysis(&analyses[1], &input);
	heap_load_pick(&query->base, &analyses[1], &input, base_number);
	heap_load_snapshot(&query->base, &input, need);
	input_close(&input);
}

static void warn_of_roots(struct cli *cli, const struct heap_query *query)
{
	struct missing_data missing = {.rootless_snapshots =
	                                       snapshot_lacks_roots(query->now.snapshot)};

	if (query->base.snapshot && snapshot_lacks_roots(query->base.snapshot))
		missing.rootless_snapshots++;
	warn_of_missing_data(cli, &missing);
}

static void answer(struct cli *cli, const struct strvec *patterns, struct heap_query *query)
{
	struct mlpd_error error;
	struct map set = {0};
	struct out why = {0};

	for (size_t i = 0; i < patterns->count; i++) {
		int64_t matches = heap_query_match(query, patterns->items[i], &set, &why);

		if (matches <= 0)
			cli_fail(cli, "%s", matches ? "out of memory" : out_string(&why));
	}
	if (heap_query_answer(query, patterns->count ? &set : NULL, &error) < 0)
		cli_fail(cli, "%s", error.message);
	if (query->question == QUESTION_PATHS && !query->paths.count)
		cli_fail(cli, "snapshot %zu has no object of that class; --snapshot picks another",
		         heap_analysis_number(query->now.analysis, query->now.snapshot));
	if (query->question == QUESTION_PATHS && !query->now.snapshot->roots)
		cli_note(cli, "without roots, the paths start at objects that nothing refers to");
	map_free(&set);
	out_free(&why);
}

int main(int argc, char **argv)
{
	struct labels labels = {0};
	struct heap_analysis analyses[] = {{.labels = &labels}, {.labels = &labels}};
	struct heap_query query = {.labels = &labels};
	struct heap_request r = {0};
	const struct option options[] = {
		{.name = "list", .flag = &r.list},
		{.name = "snapshot", .text = &r.snapshot},
		{.name = "leaks", .flag = &r.leaks},
		{.name = "paths", .list = &r.paths},
		{.name = "base-snapshot", .text = &r.base_snapshot},
		{.name = "diff", .is_path = true, .list = &r.bases},
		{.name = "class", .list = &r.classes},
		{.name = "top", .letter = 'n', .text = &r.top},
		{.name = "short-names", .flag = &labels.options.short_names},
		{.name = "csharp", .flag = &labels.options.csharp},
		{.name = "reverse", .flag = &query.reverse},
		{.name = "title", .text = &query.title},
		{0},
	};
	struct mlpd_error error;
	struct output output;
	struct thresholds thresholds;
	struct cli cli;

	cli_start(&cli, &tool,
	          (const struct option *[]){options, thresholds_init(&thresholds, heap_metrics),
	                                    NULL},
	          argc, argv);
	thresholds_read(&thresholds, &cli,
	                r.bases.count || r.base_snapshot ? NULL
	                                                 : "--diff BASE or --base-snapshot N");
	query.question = r.list          ? QUESTION_LIST
	                 : r.leaks       ? QUESTION_LEAKS
	                 : r.paths.count ? QUESTION_PATHS
	                                 : QUESTION_CLASSES;
	check_question(&cli, &r);
	check_format(&cli, &r, &query);
	query.top = r.top ? cli_top(&cli, r.top) : cli.format == TEXT ? TEXT_ROWS : SIZE_MAX;
	output_open(&output, &cli, false);
	load(&cli, &r, &thresholds, analyses, &query);
	warn_of_roots(&cli, &query);
	if (cli.format <= JSON)
		answer(&cli, r.paths.count ? &r.paths : &r.classes, &query);
	output_check(&output, writers[cli.format](&query, output_stream(&output), &error), &error);
	output_close(&output);
	thresholds_check(&thresholds, &cli, heap_metrics_measure, &query);

	thresholds_free(&thresholds);
	heap_query_free(&query);
	heap_analysis_free(&analyses[0]);
	heap_analysis_free(&analyses[1]);
	labels_free(&labels);
	free(r.paths.items);
	free(r.classes.items);
	free(r.bases.items);
	return cli_finish(&cli);
}

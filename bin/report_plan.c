/* Parses the options of mlpd-report, and chooses the sections to compute. */
#include "bin/report_plan.h"

#include <stdlib.h>

#include "cli/load_profile.h"
#include "cli/part_files.h"
#include "cli/values.h"
#include "report/metrics.h"
#include "runtime/settings.h"

#define USUAL_FRAMES 6

static const char *const method_orders[] = {"total", "self", "calls", NULL};
static const char *const class_orders[] = {"bytes", "count", NULL};
static const char *const counter_orders[] = {"time", "category", NULL};

/* The values of the options, as typed. */
struct report_arguments {
	struct strvec reports, tracks, finds, methods;
	const char *max_frames, *top, *method_sort, *alloc_sort, *counters_sort;
	const char *weight, *snapshot;
};

/* Returns the index of the sort order, or 0 if `text` is NULL. */
static size_t pick_order(struct cli *cli, const char *option, const char *text,
                         const char *const *orders)
{
	return text ? choices_pick(choices_of_words(orders), cli, option, "order", text,
	                           strlen(text))
	            : 0;
}

static bool has_section(const struct report_plan *plan, const struct section *wanted)
{
	vec_each(section, &plan->options.sections)
		if (*section == wanted)
			return true;
	return false;
}

static void add_section(struct report_plan *plan, struct cli *cli, const struct section *section)
{
	if (!has_section(plan, section))
		cli_check_memory(cli, vec_push(&plan->options.sections, section));
}

static const char *section_at(const void *table, size_t index)
{
	const struct section *section = ((const struct section *const *)table)[index];

	return section ? section->name : NULL;
}

static const struct choices reports = {section_at, sections};

static void add_named_section(struct cli *cli, const char *name, void *plan)
{
	add_section(plan, cli,
	            sections[choices_pick(reports, cli, "reports", "report", name, strlen(name))]);
}

static void add_address(struct cli *cli, const char *text, void *context)
{
	struct report_options *options = context;
	uint64_t address;

	if (!options_read_number(text, 0, &address))
		cli_misuse(cli, "--track takes addresses such as 0x7f12a0001428, not '%s'", text);
	cli_check_memory(cli, vec_push(&options->tracked, address));
}

static void read_find(struct report_options *options, struct cli *cli, const char *text)
{
	if (!options->find_name)
		options->find_name = "";
	if (strncasecmp(text, "T:", 2) == 0)
		options->find_name = text + 2;
	else if (strncasecmp(text, "S:", 2) != 0 ||
	         !settings_read_size(text + 2, &options->find_size))
		cli_misuse(cli, "--find takes T:PART_OF_A_CLASS_NAME or S:LEAST_SIZE, not '%s'",
		           text);
}

static void read_values(struct report_plan *plan, struct cli *cli,
                        const struct report_arguments *arguments)
{
	static const char *const method_keys[] = {"total_ns", "self_ns", "calls"};
	struct report_options *options = &plan->options;

	options->method_rank =
		method_keys[pick_order(cli, "method-sort", arguments->method_sort, method_orders)];
	options->class_rank =
		class_orders[pick_order(cli, "alloc-sort", arguments->alloc_sort, class_orders)];
	options->counters_by_category =
		pick_order(cli, "counters-sort", arguments->counters_sort, counter_orders);
	if (arguments->max_frames &&
	    !options_read_number(arguments->max_frames, 10, &options->max_frames))
		cli_misuse(cli, "--maxframes takes a number, not '%s'", arguments->max_frames);
	if (arguments->top)
		options->top = cli_top(cli, arguments->top);
	options_each_item(cli, &arguments->tracks, add_address, options);
	vec_each(text, &arguments->finds)
		read_find(options, cli, *text);
	vec_each(text, &arguments->methods) {
		struct pattern pattern = {
			.text = *text, .target = TARGET_METHOD, .match = INCLUDED};

		cli_check_memory(cli, vec_push(&plan->methods.patterns, pattern));
	}
}

static void add_usual_sections(struct report_plan *plan, struct cli *cli)
{
	bool only_compares = plan->bases.count && cli->format == REPORT_TEXT;

	for (const struct section *const *section = sections; *section; section++)
		if (!(*section)->on_request && (!only_compares || metrics_use(*section)))
			add_section(plan, cli, *section);
}

static void choose_sections(struct report_plan *plan, struct cli *cli,
                            const struct report_arguments *arguments)
{
	bool tracks = arguments->tracks.count || arguments->finds.count;

	if (cli->format == REPORT_LCOV && (arguments->reports.count || plan->bases.count || tracks))
		cli_misuse(cli, "lcov holds only coverage; --reports, --diff, --track and --find "
		                "work with -f text and json");
	if (tracks)
		add_section(plan, cli, &section_track);
	plan->named =
		arguments->reports.count || arguments->methods.count || cli->format == REPORT_LCOV;
	if (cli->format == REPORT_LCOV)
		add_section(plan, cli, &section_coverage);
	else if (arguments->reports.count)
		options_each_item(cli, &arguments->reports, add_named_section, plan);
	else if (arguments->methods.count)
		add_section(plan, cli, &section_slowest);
	else if (!tracks)
		add_usual_sections(plan, cli);
	if (arguments->methods.count && !has_section(plan, &section_slowest))
		cli_misuse(cli, "--method picks the calls of --reports=slowest; "
		                "--stack picks what happened under a method");
	plan->shown = plan->options.sections.count;
	if (plan->shown == 1 && has_section(plan, &section_summary) && !plan->bases.count &&
	    !plan->thresholds.limits.count)
		plan->options.frames.csharp = plan->options.frames.lines = true;
	for (size_t i = 0; i < plan->shown; i++)
		for (const struct section *const *source = plan->options.sections.items[i]->sources;
		     source && *source; source++)
			add_section(plan, cli, *source);
	vec_each(limit, &plan->thresholds.limits) {
		add_section(plan, cli, metric_place(limit->metric)->section);
		plan->options.list_classes |= limit->klass != NULL;
	}
}

/* Only a report that is asked for takes a trace's outermost calls as its spans. */
static void request_spans(struct report_plan *plan, struct cli *cli)
{
	struct span_request *request = &plan->options.spans;

	request->needs_some = selection_picks_spans(&cli->selection);
	for (size_t i = 0; plan->named && i < plan->shown; i++)
		request->needs_some |= plan->options.sections.items[i]->needs_spans;
	cli_check_memory(cli, selection_request_spans(&cli->selection, request));
	vec_each(limit, &plan->thresholds.limits) {
		if (!metric_place(limit->metric)->section->needs_spans)
			continue;
		request->needs_some = true;
		cli_check_memory(cli, !limit->klass || vec_push(&request->patterns, limit->klass));
	}
}

static void quote_files(struct report_plan *plan, struct cli *cli)
{
	struct out words = {0};

	vec_each(path, &cli->files) {
		out_text(&words, words.length ? " " : "");
		part_files_quote(cli, strcmp(*path, "-") == 0 ? "FILE" : *path, &words);
	}
	out_printable(&plan->files, out_string(&words));
	plan->options.files = out_string(&plan->files);
	cli_check_memory(cli, !words.errnum && !plan->files.errnum);
	out_free(&words);
}

static void read_stack_options(struct report_plan *plan, struct cli *cli,
                               const struct report_arguments *arguments)
{
	const char *option = plan->source ? "--source" : "--explain";

	plan->stacks.frames = plan->options.frames;
	plan->stacks.idle = plan->options.idle;
	parse_profile_options(cli, arguments->weight, arguments->snapshot, &plan->stacks);
	if (plan->source_dir && !plan->source)
		cli_misuse(cli, "--source-dir goes with --source METHOD");
	if (plan->normalizes && !plan->explains)
		cli_misuse(cli, "--normalize goes with --diff BASE --explain");
	if (!plan->source && !plan->explains) {
		if (arguments->weight || arguments->snapshot)
			cli_misuse(cli, "--of and --snapshot go with --source or --explain; "
			                "--reports picks the other summaries");
		return;
	}
	if (plan->explains && !plan->bases.count)
		cli_misuse(cli, "--explain finds the changes since --diff BASE, and there is none");
	if (plan->source && plan->bases.count)
		cli_misuse(cli, "--source shows one recording, so it does not go with --diff");
	if (arguments->reports.count || arguments->methods.count || arguments->tracks.count ||
	    arguments->finds.count || plan->thresholds.limits.count || cli->format == REPORT_LCOV)
		cli_misuse(cli, "%s is a report of its own; run the other reports and limits apart",
		           option);
}

void report_plan_read(struct report_plan *plan, struct cli *cli, const struct tool *tool, int argc,
                      char **argv)
{
	struct report_options *options = &plan->options;
	struct report_arguments arguments = {0};
	const struct option own[] = {
		{.name = "reports", .list = &arguments.reports, .choices = reports},
		{.name = "traces", .flag = &options->traces},
		{.name = "maxframes", .text = &arguments.max_frames},
		{.name = "method-sort",
	         .text = &arguments.method_sort,
	         .choices = choices_of_words(method_orders)},
		{.name = "alloc-sort",
	         .text = &arguments.alloc_sort,
	         .choices = choices_of_words(class_orders)},
		{.name = "counters-sort",
	         .text = &arguments.counters_sort,
	         .choices = choices_of_words(counter_orders)},
		{.name = "track", .list = &arguments.tracks},
		{.name = "find", .list = &arguments.finds},
		{.name = "verbose", .flag = &options->verbose},
		{.name = "out", .is_path = true, .hidden = true, .text = &cli->output},
		{.name = "top", .letter = 'n', .text = &arguments.top},
		{.name = "method", .list = &arguments.methods},
		{.name = "idle", .flag = &options->idle},
		{.name = "wrappers", .flag = &options->frames.wrappers},
		{.name = "short-names", .flag = &options->frames.short_names},
		{.name = "csharp", .flag = &options->frames.csharp},
		{.name = "no-native", .flag = &options->frames.no_native},
		{.name = "lines", .flag = &options->frames.lines},
		{.name = "diff", .is_path = true, .list = &plan->bases},
		{.name = "explain", .flag = &plan->explains},
		{.name = "normalize", .flag = &plan->normalizes},
		{.name = "source", .text = &plan->source},
		{.name = "source-dir", .is_path = true, .text = &plan->source_dir},
		{.name = "of", .text = &arguments.weight, .choices = weight_choices},
		{.name = "snapshot", .text = &arguments.snapshot},
		{0},
	};

	*plan = (struct report_plan){
		.options = {.max_frames = USUAL_FRAMES, .methods = &plan->methods}};
	cli_start(cli, tool,
	          (const struct option *[]){own, thresholds_init(&plan->thresholds, report_metrics),
	                                    NULL},
	          argc, argv);
	thresholds_read(&plan->thresholds, cli, plan->bases.count ? NULL : "--diff BASE");
	plan->wants_lines = options->frames.lines;
	read_values(plan, cli, &arguments);
	read_stack_options(plan, cli, &arguments);
	choose_sections(plan, cli, &arguments);
	request_spans(plan, cli);
	quote_files(plan, cli);
	cli_check_bases(cli, &plan->bases);
	free(arguments.reports.items);
	free(arguments.tracks.items);
	free(arguments.finds.items);
	free(arguments.methods.items);
}

void report_plan_free(struct report_plan *plan)
{
	free(plan->options.sections.items);
	free(plan->options.tracked.items);
	free(plan->options.spans.patterns.items);
	free(plan->methods.patterns.items);
	free(plan->bases.items);
	out_free(&plan->files);
	thresholds_free(&plan->thresholds);
}

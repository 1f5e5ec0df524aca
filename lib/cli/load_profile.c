/* Reads traces into a profile, and explains an empty or incomplete result. */
#include "cli/load_profile.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/input.h"
#include "cli/warn.h"
#include "trace/advice.h"
#include "trace/callstack.h"
#include "trace/snapshots.h"

static const char *weight_at(const void *table, size_t index)
{
	return ((const struct weight *)table)[index].name;
}

const struct choices weight_choices = {weight_at, weights};

size_t parse_snapshot_number(struct cli *cli, const char *option, const char *text)
{
	uint64_t number;

	if (!text || strcasecmp(text, "last") == 0)
		return SNAPSHOTS_LAST;
	if (!options_read_number(text, 10, &number) || number >= SNAPSHOTS_LAST)
		cli_misuse(
			cli,
			"--%s takes a number from 0, as mlpd-heap --list shows them, or 'last'; not '%s'",
			option, text);
	return (size_t)number;
}

void parse_profile_options(struct cli *cli, const char *weight, const char *snapshot,
                           struct profile_options *options)
{
	struct selection *selection = &cli->selection;

	if (snapshot && !weight)
		weight = "live-bytes";
	options->weight = weight ? weights_find(weight) : NULL;
	if (weight && !options->weight)
		choices_refuse(weight_choices, cli, "of", "weight", weight, strlen(weight));
	options->snapshot = parse_snapshot_number(cli, "snapshot", snapshot);

	options->prefers_wall = selection_picks_spans(selection);
	if (options->by_span) {
		options->spans.needs_some |= options->prefers_wall;
		cli_check_memory(cli, selection_request_spans(selection, &options->spans));
	}

	bool live = options->weight && options->weight->measure == MEASURE_LIVE;
	if (snapshot && !live)
		cli_misuse(cli, "--snapshot goes with --of live-bytes or live-count, not %s",
		           weight);
	/* Selecting by method or class would otherwise drop the snapshots. */
	if (live && selection->patterns.count && !selection->types)
		selection->types = KINDS_ALL;
}

const char *describe_contents(uint64_t kind_set, bool with_options, struct out *out)
{
	static const struct {
		enum mlpd_kind kind;
		const char *words;
	} others[] = {{MLPD_HEAP_OBJECT, "heap snapshots"},
	              {MLPD_GC_PHASE, "collections"},
	              {MLPD_COUNTER_VALUES, "counters"},
	              {MLPD_COVERAGE_METHOD, "coverage"},
	              {MLPD_JIT, "the names of methods"}};

	for (enum measure i = 0; i <= MEASURE_NATIVE; i++) {
		if (weights_allow(kind_set, i)) {
			const struct weight *weight = weights;

			while (weight->measure != i)
				weight++;
			out_text(out, out->length ? ", " : "");
			out_text(out, measures[i].events);
			if (with_options)
				out_format(out, " (--of %s)", weight->name);
		}
	}
	for (size_t i = 0; i < COUNT_OF(others); i++) {
		if (kind_set & KIND_BIT(others[i].kind)) {
			out_text(out, out->length ? ", " : "");
			out_text(out, others[i].words);
		}
	}
	if (!out->length)
		out_text(out, kind_set & ~KIND_BIT(MLPD_BUFFER) ? "only metadata" : "no events");
	return out_string(out);
}

static noreturn void fail_empty(struct cli *cli, const struct profile *profile, uint64_t kind_set)
{
	const struct weight *weight = profile->weight;
	const char *where = selection_is_everything(&cli->selection) ? "trace" : "selected part";
	struct out contents = {0};
	const struct weight *unselected = weight ? weight : weights_first(cli->kinds_before);

	if (unselected && weights_allow(cli->kinds_before, unselected->measure) &&
	    !weights_allow(kind_set, unselected->measure))
		cli_fail(
			cli,
			"no %s: the selected part holds %s; the trace has some elsewhere, so select more",
			measures[unselected->measure].events,
			describe_contents(kind_set, true, &contents));
	if (!weight)
		cli_fail(
			cli,
			"no stacks: the %s holds %s; record with mlpd-record --cpu, --calls or --alloc, "
			"or mono --profile=log:sample; %s shows what is there",
			where, describe_contents(kind_set, true, &contents),
			kind_set & KIND_BIT(MLPD_HEAP_OBJECT) ? "mlpd-heap" : "mlpd-report");

	const struct measure_info *measure = &measures[weight->measure];
	if (profile->remarks.idle_samples)
		cli_fail(cli, "all %" PRIu64 " samples are of idle threads; --idle shows them",
		         profile->remarks.idle_samples);
	if (weight->of_waits && weights_allow(kind_set, weight->measure))
		cli_fail(cli, "no sample of the %s is of a thread that waited", where);
	if (!weights_allow(kind_set, weight->measure))
		cli_fail(cli, "no %s: the %s holds %s; record with %s", measure->events, where,
		         describe_contents(kind_set, true, &contents), measure->recording);
	if (weight->measure == MEASURE_LIVE)
		cli_fail(
			cli,
			"none of the %s's allocations is alive in the snapshot; --snapshot picks another",
			where);
	if (weight->measure > MEASURE_NATIVE)
		cli_fail(cli, "none of the %s's native allocations %s", where,
		         weight->measure == MEASURE_LEAKED ? "leaked"
		         : weight->measure == MEASURE_PEAK ? "was live at the process's peak"
		                                           : "was temporary");
	if (weight->measure == MEASURE_CALLS && selection_picks_spans(&cli->selection))
		cli_fail(cli, "no recorded call was made inside the selected spans; --of call-time "
		              "shows the calls around them");
	cli_fail(cli, "the trace's %s add up to 0 %s%s", measure->events, weight->unit,
	         weight->measure == MEASURE_CALLS && weight->counts ? " without --wrappers" : "");
}

static void print_remarks(struct cli *cli, const struct profile *profile)
{
	const struct profile_remarks *remarks = &profile->remarks;

	if (!profile->options.weight)
		cli_note(cli, "showing %s; --of picks another weight", profile->weight->name);
	if (profile->chose_wall)
		cli_note(cli, "showing the time that threads ran or waited for the spans; "
		              "--of sample-time and --of wait-time show each apart");
	if (remarks->idle_samples)
		cli_note(cli,
		         "left out %" PRIu64 " idle samples of %" PRIu64 "; --idle keeps them%s",
		         remarks->idle_samples, remarks->idle_samples + profile_count(profile),
		         remarks->knows_waits ? ", and --of wait-time shows them alone" : "");
	if (profile->runs.estimated)
		cli_note(cli, "allocations were sampled, so these figures are estimates");
	if (profile->options.offsets && !remarks->has_offsets)
		cli_note(cli, "no frame has an offset: only samples of data versions 6 to 12 do");
	if (remarks->open_waits)
		cli_note(cli, "%" PRIu64 " %s " STILL_WAITING " for a lock at the end of the trace",
		         remarks->open_waits,
		         remarks->open_waits == 1 ? "thread is" : "threads are");
	if (remarks->broken_snapshot)
		cli_note(cli, "the trace has only a part of the snapshot");
	if (remarks->mixed_threads)
		cli_note(cli, MIXED_THREADS_NOTE);
}

/* Only the first file can be read on a guess, since a profile can only be emptied whole. */
static void add_file(struct cli *cli, struct profile *profile, const char *path, bool is_first)
{
	struct profile_options options = profile->options;
	struct mlpd_error error;
	struct input input;

	input_open(&input, cli, path, is_first ? INPUT_RESTARTABLE : INPUT_REWINDABLE);
	profile->unselected =
		cli->selection.patterns.count || selection_picks_spans(&cli->selection)
			? input.whole
			: NULL;

	int result = profile_add(profile, input.source, &error);
	if (input_must_restart(&input)) {
		profile_free(profile);
		cli_check_memory(cli, profile_init(profile, &options, &error) >= 0);
		profile->unselected = input.whole;
		result = profile_add(profile, input.source, &error);
	}
	input_check(&input, result, &error);
	profile->unselected = NULL;
	input_close(&input);
}

void load_profile(struct cli *cli, const struct strvec *files,
                  const struct profile_options *options, struct profile *profile)
{
	uint64_t *kind_set = calloc(files->count, sizeof(*kind_set)), all_kinds = 0;
	struct mlpd_error error;

	cli_check_memory(cli, kind_set && profile_init(profile, options, &error) >= 0);
	cli->accepts_steps = true;
	for (size_t i = 0; i < files->count; i++) {
		add_file(cli, profile, files->items[i], i == 0);
		kind_set[i] = profile->kinds;
		all_kinds |= kind_set[i];
	}

	uint64_t total = profile_total(profile);
	for (size_t i = 0; total && i < files->count; i++) {
		const struct measure_info *measure = &measures[profile->weight->measure];

		if (!weights_allow(kind_set[i], profile->weight->measure))
			cli_note(cli, "%s: has no %s, so adds nothing", files->items[i],
			         measure->events);
	}
	free(kind_set);
	warn_of_missing_data(cli, &profile->remarks.missing);
	if (!total)
		fail_empty(cli, profile, all_kinds);
	print_remarks(cli, profile);
}

void load_base_profile(struct cli *cli, const struct strvec *files, const struct profile *profile,
                       struct profile *base)
{
	struct profile_options options = profile->options;
	const struct tool *tool = cli->tool;
	struct tool base_tool = *tool;
	struct out name = {0};

	options.weight = profile->weight;
	out_format(&name, "%s: --diff", tool->name);
	base_tool.name = out_string(&name);
	cli->tool = &base_tool;
	load_profile(cli, files, &options, base);
	cli->tool = tool;
	out_free(&name);
}

/* mlpd-to-chrome: turns traces into a timeline for Perfetto, Chrome's DevTools or speedscope. */
#include <inttypes.h>

#include "cli/input.h"
#include "cli/output.h"
#include "cli/values.h"
#include "cli/warn.h"
#include "formats/chrome.h"
#include "trace/advice.h"

#define RECORDING_ADVICE "record with mlpd-record --cpu or --calls, or mono --profile=log:sample"

static const struct format formats[] = {{.name = "chrome", .extensions = {"json"}}, {0}};

/* clang-format off */
static const struct tool tool = {
	"mlpd-to-chrome",
	"Usage: mlpd-to-chrome [OPTION]... [FILE]...\n"
	"Turn Mono profiler traces into a timeline of calls, samples, collections, locks\n"
	"and counters: Trace Event JSON for Perfetto, Chrome DevTools and speedscope.\n"
	"\n"
	"      --min-duration TIME\n"
	"                     leave out calls and sampled frames shorter than TIME\n"
	"      --idle         keep the samples of sleeping threads\n"
	"      --wrappers     keep the runtime's wrapper frames\n"
	"      --short-names  drop namespaces and signatures\n"
	CSHARP_HELP
	NO_NATIVE_HELP
	"      --lines        end each frame of a sample in its file and line\n"
	"      --all-counters show every counter of the runtime, not only the main ones\n"
	SELECTION_HELP
	OUTPUT_HELP
	"\n"
	"Examples:\n"
	"  mlpd-to-chrome --short-names -o app.json app.mlpd\n"
	"  mlpd-to-chrome --from 2s --to 3.5s --min-duration 50us -o slow.json app.mlpd\n",
	formats,
};
/* clang-format on */

/* Forwards items, and warns as soon as the file is too large to open, so the user can stop. */
struct size_watch {
	struct chrome chrome;
	struct cli *cli;
};

static int forward_item(void *context, const struct timeline_item *item, struct mlpd_error *error)
{
	struct size_watch *watch = context;
	bool fitted = watch->chrome.bytes <= CHROME_MAX_BYTES;
	int result = chrome_write(&watch->chrome, item, error);

	if (fitted && watch->chrome.bytes > CHROME_MAX_BYTES)
		cli_note(watch->cli,
		         "past 512 MiB of JSON, more than DevTools or speedscope can open");
	return result;
}

static noreturn void fail_empty(struct cli *cli, const struct timeline_remarks *remarks)
{
	if (remarks->short_slices)
		cli_fail(
			cli,
			"nothing to show: every call and sampled frame is shorter than --min-duration");
	if (remarks->idle_samples)
		cli_fail(cli, "all %" PRIu64 " samples are of idle threads; --idle shows them",
		         remarks->idle_samples);
	if (remarks->kinds & KIND_BIT(MLPD_ENTER))
		cli_fail(cli, "nothing to show: every call is of a wrapper; --wrappers shows them");
	cli_fail(cli, "nothing to show: the trace holds %s; " RECORDING_ADVICE,
	         remarks->kinds & ~KIND_BIT(MLPD_BUFFER)
	                 ? "no calls, samples, collections, locks, throws, loads or counters"
	                 : "no events");
}

static void warn_of_size(struct cli *cli, const struct timeline_remarks *remarks, uint64_t bytes)
{
	static const char *const durations[TIMELINE_DECADES] = {"1ns",   "10ns",  "100ns", "1us",
	                                                        "10us",  "100us", "1ms",   "10ms",
	                                                        "100ms", "1s",    "10s"};
	size_t i = 0;

	if (bytes <= CHROME_MAX_BYTES && remarks->slices <= CHROME_MANY_SLICES)
		return;
	cli_note(cli, "%" PRIu64 " slices in %" PRIu64 " MB%s", remarks->slices, bytes / 1000000,
	         bytes <= CHROME_MAX_BYTES ? " can take a viewer minutes to open" : "");
	while (i + 1 < TIMELINE_DECADES && remarks->slices_from[i] > CHROME_MANY_SLICES / 2)
		i++;
	if (remarks->slices > CHROME_MANY_SLICES)
		cli_note(cli, "--min-duration %s would leave %" PRIu64 " of %" PRIu64 " slices",
		         durations[i], remarks->slices_from[i], remarks->slices);
	cli_note(
		cli,
		"to make it smaller, use --min-duration, --from and --to, --thread or --short-names");
}

static void print_remarks(struct cli *cli, const struct timeline_remarks *remarks)
{
	if (!(remarks->kinds & (KIND_BIT(MLPD_ENTER) | KIND_BIT(MLPD_SAMPLE))))
		cli_note(cli, "no calls or samples, so no stacks; " RECORDING_ADVICE);
	if (remarks->short_slices && !remarks->slices)
		cli_note(cli, "every call and sampled frame is shorter than --min-duration");
	if (remarks->idle_samples)
		cli_note(cli, "left out %" PRIu64 " idle samples of %" PRIu64 "; --idle keeps them",
		         remarks->idle_samples, remarks->samples);
	if (remarks->threadless_samples)
		cli_note(cli,
		         "%" PRIu64 " samples have no thread, as before data version 11, "
		         "and show as instants; mlpd-stack adds them up",
		         remarks->threadless_samples);
	if (remarks->mixed_threads)
		cli_note(cli, MIXED_THREADS_NOTE);
	warn_of_missing_data(cli, &remarks->missing);
}

int main(int argc, char **argv)
{
	struct cli cli;
	struct size_watch watch = {.cli = &cli};
	struct timeline timeline = {.sink = forward_item, .sink_context = &watch};
	const char *shortest = NULL;
	const struct option options[] = {
		{.name = "min-duration", .text = &shortest},
		{.name = "idle", .flag = &timeline.options.idle},
		{.name = "wrappers", .flag = &timeline.options.frames.wrappers},
		{.name = "short-names", .flag = &timeline.options.frames.short_names},
		{.name = "csharp", .flag = &timeline.options.frames.csharp},
		{.name = "no-native", .flag = &timeline.options.frames.no_native},
		{.name = "lines", .flag = &timeline.options.frames.lines},
		{.name = "all-counters", .flag = &timeline.options.all_counters},
		{0},
	};
	struct mlpd_error error;
	struct output output;

	cli_start(&cli, &tool, (const struct option *[]){options, NULL}, argc, argv);
	if (shortest)
		timeline.options.min_duration_ns =
			cli_length_of_time(&cli, "min-duration", shortest);
	output_open(&output, &cli, false);
	cli.no_progress = output.is_terminal;
	chrome_open(&watch.chrome, output_stream(&output));
	for (size_t i = 0; i < cli.files.count; i++) {
		size_t processes = timeline.processes.count;
		struct input input;

		input_open(&input, &cli, cli.files.items[i], INPUT_REWINDABLE);

		int result = timeline_add(&timeline, input.source, &error);
		output_check(&output, 0, &error);
		input_check(&input, result, &error);
		if (timeline.processes.count == processes && cli.files.count > 1)
			cli_note(&cli, "%s: has nothing to show", input.name);
		input_close(&input);
	}
	chrome_close(&watch.chrome);
	if (!timeline.processes.count)
		fail_empty(&cli, &timeline.remarks);
	output_close(&output);
	print_remarks(&cli, &timeline.remarks);
	warn_of_size(&cli, &timeline.remarks, watch.chrome.bytes);
	timeline_free(&timeline);
	return cli_finish(&cli);
}

/* mlpd-cat: prints the events of traces as JSON Lines, text or MLPD, in any data version. */
#include <inttypes.h>

#include "cli/input.h"
#include "cli/output.h"
#include "cli/values.h"
#include "convert/convert.h"
#include "formats/event_text.h"
#include "stream/steps.h"
#include "trace/resolve.h"

enum {
	JSONL,
	TEXT,
	MLPD
};

static const struct format formats[] = {
	[JSONL] = {.name = "jsonl", .extensions = {"json", "ndjson"}},
	[TEXT] = {.name = "text", .extensions = {"txt"}},
	[MLPD] = {.name = "mlpd", .binary = true},
	{0},
};

static const struct tool tool = {
	"mlpd-cat",
	"Usage: mlpd-cat [OPTION]... [FILE]...\n"
	"Print every event of Mono profiler traces (MLPD or JSON Lines, gzipped or not).\n"
	"\n"
	"  -f, --format NAME  jsonl (the default), text or mlpd\n"
	"      --data-version N\n"
	"                     convert to data version N, from 2 to 17; implies -f mlpd\n"
	"      --resolve      add names beside ids, and the running values of counters\n"
	"      --csharp       write those names, and the names in text, as C# has them\n"
	"      --follow       keep reading a file that is still being written\n" SELECTION_HELP
		OUTPUT_HELP "\n"
	"Examples:\n"
	"  mlpd-cat -f text app.mlpd | grep throw\n"
	"  mlpd-cat --resolve app.mlpd | jq -r 'select(.type == \"alloc\").class_name'\n"
	"  mlpd-cat app.mlpd | jq -c 'select(.type != \"alloc\")' | mlpd-cat -o less.mlpd\n"
	"  mlpd-cat --data-version 17 old.mlpd | mprof-report -\n",
	formats,
};

struct cat_options {
	uint32_t version; /* 0 keeps each trace's own version */
	bool follow, csharp;
};

static void copy_events(struct input *input, struct output *output, struct mlpd_writer *writer,
                        bool follow)
{
	const struct mlpd_event *events;
	struct mlpd_error error;
	size_t count;

	while (input_next(input, &events, &count)) {
		if (mlpd_writer_write_batch(writer, events, count, &error) < 0)
			output_check(output, -1, &error);
		if (follow)
			output_check(output, mlpd_writer_flush(writer, &error), &error);
	}
}

static void print_with_names(struct input *input, struct output *output,
                             const struct cat_options *options)
{
	bool text = input->cli->format == TEXT, follow = options->follow;
	struct out *out = output_stream(output);
	struct resolver resolver;
	struct steps steps;
	struct printer printer = {.lookup = &resolver.lookup};
	const struct mlpd_event *events;
	struct mlpd_error error;
	size_t count;

	input_check(input, resolver_open(&resolver, follow ? NULL : input->source, &error), &error);
	resolver.csharp = options->csharp;

	size_t width = event_text_thread_width(&resolver.index);
	while (input_next(input, &events, &count)) {
		int result = resolver_advance(&resolver, events, count, &error);

		steps_begin(&steps, events, count);
		while (result == 0 && (count = steps_next(&steps, &events))) {
			if (text)
				result = event_text_write(&printer, width, out, events, count,
				                          &error);
			for (size_t i = 0; !text && i < count && result == 0; i++)
				result = print_event(&printer, out, &events[i], &error);
		}
		input_check(input, result, &error);
		output_check(output, follow ? sink_flush(&output->sink, &error) : 0, &error);
	}
	resolver_free(&resolver);
}

static void print_loss(const struct input *input, uint32_t version, const char *part,
                       uint64_t count, const char *noun, const char *suffix)
{
	if (count)
		cli_note(input->cli, "%s: lost in version %u: %s%" PRIu64 " %s%s%s", input->name,
		         version, part, count, noun, suffix, count == 1 ? "" : "s");
}

static void print_losses(const struct input *input, uint32_t version,
                         const struct convert_report *report)
{
	for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
		print_loss(input, version, "", report->dropped[kind], kinds[kind].name, " event");
	for (size_t loss = 0; loss < LOSS_COUNT; loss++)
		print_loss(input, version, loss_words[loss].part, report->lost[loss],
		           loss_words[loss].noun, "");
	if (report->measured_hz)
		cli_note(input->cli,
		         "%s: the sampling rate was not recorded; the header now says %" PRIu64
		         " Hz, as measured",
		         input->name, report->measured_hz);
	if (report->kept_variant)
		cli_note(
			input->cli,
			"%s: left as it is, in a layout of version %u that mprof-report cannot read; "
			"convert to another version for that",
			input->name, version);
}

/* Without a writer, prints the events with names. */
static void cat(struct input *input, struct output *output, struct mlpd_writer *writer,
                const struct cat_options *options)
{
	uint32_t version = options->version;
	struct event_source *selected = input->source;
	struct event_source *convert = NULL;
	struct convert_report report;
	struct mlpd_error error;

	if (version) {
		convert = convert_open(selected, version, &report, &error);
		input_check(input, convert ? 0 : -1, &error);
		input->source = convert;
	}
	if (writer)
		copy_events(input, output, writer, options->follow);
	else
		print_with_names(input, output, options);
	if (convert)
		print_losses(input, version, &report);
	input->source = selected;
	convert_close(convert);
}

int main(int argc, char **argv)
{
	bool resolve = false, follow = false, csharp = false;
	const char *data_version = NULL;
	const struct option options[] = {
		{.name = "data-version", .text = &data_version},
		{.name = "resolve", .flag = &resolve},
		{.name = "csharp", .flag = &csharp},
		{.name = "follow", .flag = &follow},
		{0},
	};
	struct mlpd_writer *writer = NULL;
	struct output output;
	struct cli cli;

	cli_start(&cli, &tool, (const struct option *[]){options, NULL}, argc, argv);

	uint32_t version = data_version ? cli_data_version(&cli, data_version) : 0;
	if (version && !cli.format_given)
		cli.format = MLPD;
	if (version && follow)
		cli_misuse(&cli, "--follow cannot convert, since that takes two passes");
	if (follow && (cli.files.count > 1 || cli.next_parts.count))
		cli_misuse(&cli, "--follow takes one file");
	if (resolve && cli.format == MLPD)
		cli_misuse(&cli, "--resolve adds to JSON Lines; MLPD has no place for its names");
	if (csharp && !resolve && cli.format != TEXT)
		cli_misuse(
			&cli,
			"--csharp changes the names of -f text and --resolve; a trace keeps its own");
	output_open(&output, &cli, follow);
	cli.copies_events = true;
	cli.no_progress = output.is_terminal;

	bool named = resolve || cli.format == TEXT;
	/* Steps make the first pass, which collects names, much faster. */
	cli.accepts_steps = named && !version && !follow;
	if (!named)
		writer = output_writer(&output, cli.format == JSONL);
	for (size_t i = 0; i < cli.files.count; i++) {
		struct input input;

		input_open(&input, &cli, cli.files.items[i],
		           follow             ? INPUT_FOLLOW
		           : named || version ? INPUT_REWINDABLE
		                              : INPUT_ONCE);
		cat(&input, &output, writer, &(struct cat_options){version, follow, csharp});
		input_close(&input);
	}
	output_close(&output);
	return cli_finish(&cli);
}

/* mlpd-cat: prints the events of traces as JSON Lines, as text or as MLPD. */
#include "bin/input.h"
#include "bin/output.h"
#include "formats/text.h"
#include "trace/resolve.h"

enum {
	JSONL,
	TEXT,
	MLPD
};

static const struct format formats[] = {
	[JSONL] = {"jsonl", {"json", "ndjson"}, false},
	[TEXT] = {"text", {"txt"}, false},
	[MLPD] = {"mlpd", {0}, true},
	{0},
};

static const struct tool tool = {
	"mlpd-cat",
	"Usage: mlpd-cat [OPTION]... [FILE]...\n"
	"Print every event of Mono profiler traces (MLPD or JSON Lines, gzipped or not).\n"
	"\n"
	"  -f, --format NAME  jsonl (the default), text or mlpd\n"
	"      --resolve      add names beside ids, and the running values of counters\n"
	"      --follow       keep reading a file that is still being written\n"
	"  -o, --output FILE  write to FILE, whose extension picks the format\n"
	"  -z, --gzip         compress the output\n"
	"  -q, --quiet        no notes and no progress line\n"
	"  -h, --help         show this help; --version shows the version\n"
	"\n"
	"Examples:\n"
	"  mlpd-cat -f text app.mlpd | grep throw\n"
	"  mlpd-cat --resolve app.mlpd | jq -r 'select(.type == \"alloc\").class_name'\n"
	"  mlpd-cat app.mlpd | jq -c 'select(.type != \"alloc\")' | mlpd-cat -o less.mlpd\n",
	formats,
};

static void copy_events(struct input *input, struct output *output, struct mlpd_writer *writer,
                        bool follow)
{
	const struct mlpd_event *events;
	struct mlpd_error error;
	size_t count;

	while (input_next(input, &events, &count)) {
		for (size_t i = 0; i < count; i++)
			if (mlpd_writer_write(writer, &events[i], &error) < 0)
				output_check(output, -1, &error);
		if (follow)
			output_check(output, mlpd_writer_flush(writer, &error), &error);
	}
}

static void print_with_names(struct input *input, struct output *output, bool text, bool follow)
{
	struct out *out = output_stream(output);
	struct resolver resolver;
	struct printer printer = {.namer = &resolver.namer};
	const struct mlpd_event *events;
	struct mlpd_error error;
	size_t count;

	input_check(input, resolver_open(&resolver, follow ? NULL : input->feed, &error), &error);

	size_t width = text_thread_width(&resolver.survey);
	while (input_next(input, &events, &count)) {
		int result = resolver_advance(&resolver, events, count, &error);

		for (size_t i = 0; i < count && result == 0; i++)
			result = text ? text_event(&printer, width, out, &events[i], &error)
			              : print_event(&printer, out, &events[i], &error);
		input_check(input, result, &error);
		output_check(output, follow ? sink_flush(&output->sink, &error) : 0, &error);
	}
	resolver_free(&resolver);
}

int main(int argc, char **argv)
{
	bool resolve = false, follow = false;
	const struct option options[] = {
		{"resolve", .flag = &resolve}, {"follow", .flag = &follow}, {0}};
	struct mlpd_writer *writer = NULL;
	struct output output;
	struct cli cli;

	cli_start(&cli, &tool, (const struct option *[]){options, NULL}, argc, argv);
	if (follow && cli.files.count > 1)
		cli_misuse(&cli, "--follow takes one file");
	if (resolve && cli.format == MLPD)
		cli_misuse(&cli, "--resolve adds to JSON Lines; MLPD has no place for its names");
	output_open(&output, &cli, follow);
	cli.no_progress = output.is_terminal;

	bool named = resolve || cli.format == TEXT;
	if (!named)
		writer = output_writer(&output, cli.format == JSONL);
	for (size_t i = 0; i < cli.files.count; i++) {
		struct input input;

		input_open(&input, &cli, cli.files.all[i],
		           follow  ? INPUT_FOLLOW
		           : named ? INPUT_REWINDABLE
		                   : INPUT_ONCE);
		if (named)
			print_with_names(&input, &output, cli.format == TEXT, follow);
		else
			copy_events(&input, &output, writer, follow);
		input_close(&input);
	}
	output_close(&output);
	return cli_finish(&cli);
}

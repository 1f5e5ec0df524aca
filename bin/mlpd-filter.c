/* mlpd-filter: cuts traces down to the threads, times, events or stacks that matter. */
#include "cli/input.h"
#include "cli/output.h"

enum {
	MLPD,
	JSONL
};

static const struct format formats[] = {
	[MLPD] = {.name = "mlpd", .binary = true},
	[JSONL] = {.name = "jsonl", .extensions = {"json", "ndjson"}},
	{0},
};

static const struct tool tool = {
	"mlpd-filter",
	"Usage: mlpd-filter [OPTION]... [FILE]...\n"
	"Cut Mono profiler traces down to smaller ones that still mean the same.\n"
	"\n"
	"      --thread NAME  keep a thread, by name, glob or id; --not-thread drops it\n"
	"      --from TIME    keep what happens from then on, as in 1.5, 200ms, 2m,\n"
	"                     03:00 or 2026-12-24T03:00\n"
	"      --to TIME      keep what happens before then; --time FROM-TO gives both\n"
	"      --last TIME    keep that much of the end\n"
	"      --type LIST    keep these events; --not-type drops them. Groups: sample,\n"
	"                     call, alloc, native, exception, monitor, gc, heap,\n"
	"                     handle, finalizer, counter, coverage, jit, metadata\n"
	"      --stack NAME   keep what happens under a method; --not-stack drops it\n"
	"      --span NAME    keep the work for those spans, or in the calls of that\n"
	"                     method; --not-span drops it\n"
	"      --slower-than TIME, --faster-than TIME, --began-at TIME\n"
	"                     take only the spans with such times\n"
	"      --class NAME   keep the allocations of a class\n"
	"  -f, --format NAME  mlpd (the default) or jsonl\n" OUTPUT_HELP "\n"
	"Examples:\n"
	"  mlpd-filter --thread 'Worker*' --from 2s --to 3.5s -o slow.mlpd app.mlpd\n"
	"  mlpd-filter --type alloc --stack Game:Update app.mlpd | mlpd-stack\n"
	"  mlpd-filter --span 'GET /orders' --slower-than 200ms -o slow.mlpd app.mlpd\n",
	formats,
};

int main(int argc, char **argv)
{
	struct mlpd_error error;
	struct output output;
	struct cli cli;

	cli_start(&cli, &tool, (const struct option *[]){NULL}, argc, argv);
	output_open(&output, &cli, false);
	cli.no_progress = output.is_terminal;
	cli.copies_events = cli.accepts_steps = true;
	cli.accepts_payloads = cli.format == MLPD;

	struct mlpd_writer *writer = output_writer(&output, cli.format == JSONL);
	for (size_t i = 0; i < cli.files.count; i++) {
		const struct mlpd_event *events;
		struct input input;
		size_t count;

		input_open(&input, &cli, cli.files.items[i], INPUT_ONCE);
		while (input_next(&input, &events, &count))
			if (mlpd_writer_write_batch(writer, events, count, &error) < 0)
				output_check(&output, -1, &error);
		input_close(&input);
	}
	output_close(&output);
	return cli_finish(&cli);
}

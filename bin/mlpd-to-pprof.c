/* mlpd-to-pprof: adds traces up into a profile for pprof. */
#include "cli/load_profile.h"
#include "cli/output.h"
#include "formats/pprof.h"

static const struct format formats[] = {{.name = "pprof", .extensions = {"pb"}, .binary = true},
                                        {0}};

static const struct tool tool = {
	"mlpd-to-pprof",
	"Usage: mlpd-to-pprof [OPTION]... [FILE]...\n"
	"Add Mono profiler traces up into a profile for pprof, which is always gzipped.\n"
	"Stacks have the labels \"thread\" and \"span\", and those of allocations \"class\".\n"
	"\n" WEIGHT_HELP "      --idle         keep the samples of sleeping threads\n"
	"      --wrappers     keep the runtime's wrapper frames\n"
	"      --short-names  drop namespaces and signatures\n" CSHARP_HELP NO_NATIVE_HELP
		SELECTION_HELP OUTPUT_HELP "\n"
	"Examples:\n"
	"  mlpd-to-pprof -o app.pb.gz app.mlpd && go tool pprof -top app.pb.gz\n"
	"  mlpd-to-pprof --of alloc-bytes --from 2s -o alloc.pb.gz app.mlpd\n",
	formats,
};

int main(int argc, char **argv)
{
	struct profile_options wanted = {.by_thread = true, .by_span = true, .frames.lines = true};
	const char *weight = NULL, *snapshot = NULL;
	const struct option options[] = {
		{.name = "of", .text = &weight, .choices = weight_choices},
		{.name = "snapshot", .text = &snapshot},
		{.name = "idle", .flag = &wanted.idle},
		{.name = "wrappers", .flag = &wanted.frames.wrappers},
		{.name = "short-names", .flag = &wanted.frames.short_names},
		{.name = "csharp", .flag = &wanted.frames.csharp},
		{.name = "no-native", .flag = &wanted.frames.no_native},
		{0},
	};
	struct mlpd_error error;
	struct profile profile;
	struct output output;
	struct cli cli;

	cli_start(&cli, &tool, (const struct option *[]){options, NULL}, argc, argv);
	cli.gzip = true;
	parse_profile_options(&cli, weight, snapshot, &wanted);
	output_open(&output, &cli, false);
	load_profile(&cli, &cli.files, &wanted, &profile);

	bool damaged = cli.status == STATUS_DAMAGED;
	output_check(&output, pprof_write(&profile, damaged, output_stream(&output), &error),
	             &error);
	output_close(&output);
	profile_free(&profile);
	free(wanted.spans.patterns.items);
	return cli_finish(&cli);
}

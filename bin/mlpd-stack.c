/* mlpd-stack: adds traces up into weighted stacks. */
#include "bin/gather.h"
#include "bin/output.h"
#include "formats/folded.h"

static const struct format formats[] = {{"folded", {"txt"}, false}, {0}};

static const struct tool tool = {
	"mlpd-stack",
	"Usage: mlpd-stack [OPTION]... [FILE]...\n"
	"Add Mono profiler traces up into folded stacks, for a flame graph.\n"
	"\n"
	"      --of WEIGHT    samples, call-time, calls, alloc-bytes, alloc-count,\n"
	"                     throws or lock-wait; by default the first the trace has\n"
	"      --idle         keep the samples of sleeping threads\n"
	"      --wrappers     keep the runtime's wrapper frames\n"
	"      --by-thread    make the thread the root frame\n"
	"      --reverse      put leaves first\n"
	"      --short-names  drop namespaces and signatures\n"
	"      --offsets      add code offsets to frames (samples of versions 6 to 12)\n"
	"  -f, --format NAME  folded\n"
	"  -o, --output FILE  write to FILE\n"
	"  -z, --gzip         compress the output\n"
	"  -q, --quiet        no notes and no progress line\n"
	"  -h, --help         show this help; --version shows the version\n"
	"\n"
	"Examples:\n"
	"  mlpd-stack app.mlpd | flamegraph.pl > app.svg\n"
	"  mlpd-stack --of alloc-bytes --reverse --short-names app.mlpd\n",
	formats,
};

int main(int argc, char **argv)
{
	struct profile_options wanted = {.spell = folded_spell};
	const char *weight = NULL;
	bool reverse = false;
	const struct option options[] = {
		{"of", .text = &weight},
		{"idle", .flag = &wanted.idle},
		{"wrappers", .flag = &wanted.wrappers},
		{"by-thread", .flag = &wanted.by_thread},
		{"reverse", .flag = &reverse},
		{"short-names", .flag = &wanted.short_names},
		{"offsets", .flag = &wanted.offsets},
		{0},
	};
	struct mlpd_error error;
	struct profile profile;
	struct output output;
	struct cli cli;

	cli_start(&cli, &tool, (const struct option *[]){options, NULL}, argc, argv);
	wanted.weight = gather_weight(&cli, weight);
	output_open(&output, &cli, false);
	gather_profile(&cli, &cli.files, &wanted, &profile);
	output_check(&output, folded_write(&profile, reverse, output_stream(&output), &error),
	             &error);
	output_close(&output);
	profile_free(&profile);
	return cli_finish(&cli);
}

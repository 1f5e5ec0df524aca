/* mlpd-top: shows the last seconds of a running program, or of a trace that grows. */
#include <unistd.h>

#include "base/units.h"
#include "bin/top_screen.h"
#include "bin/top_view.h"
#include "cli/values.h"
#include "top/recorder.h"

static const struct tool tool = {
	"mlpd-top",
	"Usage: mlpd-top [OPTION]... FILE | -- COMMAND [ARG]...\n"
	"Show what a Mono program has done in the last seconds: its hottest methods,\n"
	"the CPU of each thread, the heap, pauses, throws and spans. FILE is a trace\n"
	"that is being recorded; a COMMAND is started and recorded.\n"
	"\n"
	"      --last TIME      the time that the figures cover (5s)\n"
	"      --interval TIME  the time between two updates (1s)\n"
	"      --sort KEY       sort methods by self or by total\n"
	"  -n, --count N        print plain tables N times, and end; 0 is no limit\n"
	"  -o, --output FILE    print plain tables to FILE; -z or .gz compresses\n"
	"  -q, --quiet          no notes\n"
	"  -h, --help           show this help; --version shows the version\n"
	"\n"
	"Keys: q quits, s sorts, p pauses, t chooses a thread, Up and Down choose a\n"
	"method, Enter shows its callers, and Esc goes back.\n"
	"\n"
	"Examples:\n"
	"  mlpd-top -- mono server.exe\n"
	"  mlpd-top -n 1 --last 10s --sort total app.mlpd\n",
	NULL,
};

struct top_request {
	const char *last, *interval, *sort, *count;
};

static const char *const sort_keys[] = {"self", "total", NULL};

static struct feed feed;
static volatile sig_atomic_t stop, is_from_terminal;

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)context;
	stop = number;
	is_from_terminal = info->si_code == SI_KERNEL && number != SIGHUP;
}

/* A second signal ends this process at once. One that nohup has made us ignore stays ignored. */
static void catch_signals(void)
{
	static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	struct sigaction action = {.sa_sigaction = on_signal,
	                           .sa_flags = SA_SIGINFO | (int)SA_RESETHAND},
			 old;

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
}

static void check_operands(struct cli *cli)
{
	const char *file = cli->files.count ? cli->files.items[0] : NULL;

	if (cli->files.count > 1 || (file && cli->command))
		cli_misuse(cli, "give one FILE, or a command after --");
	if (file && *file && !file[strspn(file, DIGITS)] && access(file, F_OK) < 0)
		cli_misuse(cli,
		           "cannot attach to process %s. Start the program with 'mlpd-top -- "
		           "COMMAND', or give the file that mlpd-record is writing",
		           file);
	if (!file && !cli->command && isatty(STDIN_FILENO))
		cli_show_usage(cli);
	if (!file)
		cli_check_memory(cli, vec_push(&cli->files, "-"));
}

/* The command's own status counts only if the command has ended by itself. */
static int finish_command(const struct recorder *recorder)
{
	bool goes_on = !feed.has_ended;

	if (goes_on && !is_from_terminal)
		kill(recorder->pid, SIGTERM);

	int status = recorder_wait(recorder);
	screen_release_messages();
	return goes_on || stop ? 0 : status;
}

int main(int argc, char **argv)
{
	struct top_request request = {.last = "5s", .interval = "1s", .sort = "self"};
	const struct option options[] = {
		{"last", .text = &request.last},
		{"interval", .text = &request.interval},
		{"sort", .text = &request.sort, .choices = choices_of_words(sort_keys)},
		{"count", 'n', .text = &request.count},
		{0},
	};
	static struct cli cli;
	struct recorder recorder = {0};
	struct output output;
	uint64_t count = 0;

	cli_start_watching(&cli, &tool, options, argc, argv);

	struct top_view view = {
		.cli = &cli,
		.feed = &feed,
		.choice.by_total = choices_pick(choices_of_words(sort_keys), &cli, "sort", "key",
	                                        request.sort, strlen(request.sort)),
		.interval_ms = cli_period(&cli, "interval", request.interval) / NS_PER_MS,
		.width = SIZE_MAX,
		.height = TOP_PLAIN_HEIGHT,
		.stop = &stop};
	uint64_t window_ns = cli_period(&cli, "last", request.last);
	if (request.count && !options_read_number(request.count, 10, &count))
		cli_misuse(&cli, "--count takes a whole number, not '%s'", request.count);
	check_operands(&cli);
	output_open(&output, &cli, true);
	catch_signals();

	bool has_screen = !request.count && !cli.output && output.is_terminal && screen_open();
	if (cli.command)
		recorder_start(&recorder, &cli, has_screen);
	feed_start(&feed, &cli, cli.command ? recorder.path : cli.files.items[0], window_ns);
	if (has_screen) {
		top_view_interact(&view);
		screen_close();
		if (feed.has_ended && feed.is_live)
			top_view_print(&view, &output);
		screen_release_messages();
	} else {
		top_view_repeat(&view, &output, count);
	}
	output_close(&output);

	bool was_read = feed.has_ended;
	int status = cli.command ? finish_command(&recorder) : 0;
	if (!was_read)
		return status;
	if (!status && !stop && feed.failure.code)
		input_check(&feed.input, -1, &feed.failure);
	feed_finish(&feed);
	return status ? status : cli_finish(&cli);
}

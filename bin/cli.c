#include "bin/cli.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/pool.h"
#include "bin/select.h"

#define GZIP_EXTENSION ".gz"

void cli_clear_progress(struct cli *cli)
{
	if (cli->progress_shown)
		fputs("\r\033[K", stderr);
	cli->progress_shown = false;
}

static PRINTF_LIKE(2, 0) void say(struct cli *cli, const char *format, va_list arguments)
{
	struct out line = {0};
	char *text;

	if (vasprintf(&text, format, arguments) >= 0) {
		out_printable(&line, text);
		free(text);
	}
	cli_clear_progress(cli);
	fprintf(stderr, "%s: %s\n", cli->tool->name,
	        *out_string(&line) ? line.data : "out of memory");
	out_free(&line);
}

#define SAY(cli, format) \
	do { \
		va_list arguments; \
		va_start(arguments, format); \
		say(cli, format, arguments); \
		va_end(arguments); \
	} while (0)

void cli_note(struct cli *cli, const char *format, ...)
{
	if (!cli->quiet)
		SAY(cli, format);
}

void cli_error(struct cli *cli, const char *format, ...)
{
	SAY(cli, format);
}

void cli_fail(struct cli *cli, const char *format, ...)
{
	SAY(cli, format);
	exit(cli->runs_command ? STATUS_OWN_FAILURE : STATUS_FAILED);
}

static noreturn void point_to_help(const struct cli *cli)
{
	fprintf(stderr, "Try '%s --help'.\n", cli->tool->name);
	exit(STATUS_USAGE);
}

void cli_misuse(struct cli *cli, const char *format, ...)
{
	SAY(cli, format);
	point_to_help(cli);
}

static noreturn void finish_printing(struct cli *cli)
{
	if (fflush(stdout) != 0)
		cli_fail(cli, "standard output: cannot write: %s", strerror(errno));
	exit(STATUS_DONE);
}

/* Whether the first `length` bytes of the path end in the suffix, in any letter case. */
static bool ends_in(const char *path, size_t length, const char *suffix)
{
	size_t size = strlen(suffix);

	return length >= size && strncasecmp(path + length - size, suffix, size) == 0;
}

static bool has_extension(const char *path, size_t length, const char *extension)
{
	return extension && ends_in(path, length, extension) &&
	       ends_in(path, length - strlen(extension), ".");
}

static void format_by_name(struct cli *cli, const char *name)
{
	struct out known = {0};

	for (const struct format *format = cli->tool->formats; format->name; format++) {
		if (strcasecmp(format->name, name) == 0) {
			cli->format = (size_t)(format - cli->tool->formats);
			cli->format_given = true;
		}
		out_text(&known, known.length ? ", " : "");
		out_text(&known, format->name);
	}
	if (!cli->format_given)
		cli_misuse(cli, "unknown format '%s'; the formats are %s", name,
		           out_string(&known));
	out_free(&known);
}

static void pick_format(struct cli *cli, const char *name)
{
	const char *path = cli->output ? cli->output : "";
	size_t length = strlen(path);

	if (ends_in(path, length, GZIP_EXTENSION))
		length -= strlen(GZIP_EXTENSION);
	if (name) {
		format_by_name(cli, name);
		return;
	}
	for (const struct format *format = cli->tool->formats; format->name; format++) {
		if (has_extension(path, length, format->name) ||
		    has_extension(path, length, format->extensions[0]) ||
		    has_extension(path, length, format->extensions[1])) {
			cli->format = (size_t)(format - cli->tool->formats);
			cli->format_given = true;
		}
	}
}

/* Reads the options that all tools have, those of the tool's kind, and its own. */
static void parse(struct cli *cli, const struct option *const kind[2],
                  const struct option *const *tables, int argc, char **argv)
{
	bool help = false, version = false;
	const struct option common[] = {
		{"output", 'o', .text = &cli->output}, {"gzip", 'z', .flag = &cli->gzip},
		{"quiet", 'q', .flag = &cli->quiet},   {"help", 'h', .flag = &help},
		{"version", .flag = &version},         {0},
	};

	/* Only for the widths of characters; the user's locale changes nothing. */
	setlocale(LC_CTYPE, "C.UTF-8");
	options_parse(cli, (const struct option *[]){common, kind[0], kind[1], NULL}, tables, argc,
	              argv);
	if (help || version) {
		if (help)
			fputs(cli->tool->help, stdout);
		else
			printf("%s %s\n", cli->tool->name, mlpd_version());
		finish_printing(cli);
	}
	if (cli->output && strcmp(cli->output, "-") == 0)
		cli->output = NULL;
	if (cli->output && ends_in(cli->output, strlen(cli->output), GZIP_EXTENSION))
		cli->gzip = true;
}

void cli_show_usage(const struct cli *cli)
{
	fprintf(stderr, "%.*s\n", (int)strcspn(cli->tool->help, "\n"), cli->tool->help);
	point_to_help(cli);
}

static unsigned parse_jobs(struct cli *cli, const char *text)
{
	char *end;
	unsigned long jobs = strtoul(text, &end, 10);

	if (*text < '0' || *text > '9' || *end || !jobs)
		cli_misuse(cli, "--jobs takes a number of threads, 1 or more, not '%s'", text);
	return jobs < POOL_MAX_JOBS ? (unsigned)jobs : POOL_MAX_JOBS;
}

void cli_start(struct cli *cli, const struct tool *tool, const struct option *const *tables,
               int argc, char **argv)
{
	const char *format = NULL, *jobs = NULL;
	const struct option reading[] = {
		{"format", 'f', .text = &format}, {"jobs", 'j', .text = &jobs}, {0}};
	struct select select;

	*cli = (struct cli){.tool = tool};
	/* A closed pipe ends a tool silently, even if its parent ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);

	parse(cli, (const struct option *[]){reading, select_init(&select)}, tables, argc, argv);
	pick_format(cli, format);
	cli->jobs = jobs ? parse_jobs(cli, jobs) : pool_cores();
	select_finish(cli, &select, &cli->selection);
	if (!cli->files.count && !cli->needs_no_file && isatty(STDIN_FILENO))
		cli_show_usage(cli);
	if (!cli->files.count)
		options_add_word(cli, &cli->files, "-");
}

void cli_start_command(struct cli *cli, const struct tool *tool, const struct option *options,
                       const char *output, int argc, char **argv)
{
	*cli = (struct cli){.tool = tool, .runs_command = true, .jobs = 1, .output = output};
	parse(cli, (const struct option *[]){NULL, NULL}, (const struct option *[]){options, NULL},
	      argc, argv);
}

uint32_t cli_data_version(struct cli *cli, const char *text)
{
	char *end;
	unsigned long version = strtoul(text, &end, 10);

	if (*text < '0' || *text > '9' || *end || version < MLPD_MIN_DATA_VERSION ||
	    version > MLPD_MAX_DATA_VERSION)
		cli_misuse(cli, "--data-version takes a number from %d to %d, not '%s'",
		           MLPD_MIN_DATA_VERSION, MLPD_MAX_DATA_VERSION, text);
	return (uint32_t)version;
}

size_t cli_top(struct cli *cli, const char *text)
{
	char *end;
	unsigned long top = strtoul(text, &end, 10);

	if (*text < '0' || *text > '9' || *end)
		cli_misuse(cli, "--top takes a number of rows, or 0 for all, not '%s'", text);
	return top ? top : SIZE_MAX;
}

int cli_finish(struct cli *cli)
{
	cli_clear_progress(cli);
	free(cli->files.all);
	free(cli->selection.patterns.items);
	return (int)cli->status;
}

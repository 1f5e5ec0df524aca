#include "bin/cli.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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
	exit(STATUS_FAILED);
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

	if (ends_in(path, length, GZIP_EXTENSION)) {
		cli->gzip = true;
		length -= strlen(GZIP_EXTENSION);
	}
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

void cli_start(struct cli *cli, const struct tool *tool, const struct option *const *tables,
               int argc, char **argv)
{
	const char *format = NULL;
	bool help = false, version = false;
	struct select select;
	const struct option common[] = {
		{"output", 'o', .text = &cli->output},
		{"format", 'f', .text = &format},
		{"gzip", 'z', .flag = &cli->gzip},
		{"quiet", 'q', .flag = &cli->quiet},
		{"help", 'h', .flag = &help},
		{"version", .flag = &version},
		{0},
	};

	*cli = (struct cli){.tool = tool};
	/* Only for the widths of characters; the user's locale changes nothing. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* A closed pipe ends a tool silently, even if its parent ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);

	options_parse(cli, (const struct option *[]){common, select_init(&select), NULL}, tables,
	              argc, argv);
	if (help || version) {
		if (help)
			fputs(tool->help, stdout);
		else
			printf("%s %s\n", tool->name, mlpd_version());
		finish_printing(cli);
	}
	if (cli->output && strcmp(cli->output, "-") == 0)
		cli->output = NULL;
	pick_format(cli, format);
	select_finish(cli, &select, &cli->selection);
	if (!cli->files.count && isatty(STDIN_FILENO)) {
		fprintf(stderr, "%.*s\n", (int)strcspn(tool->help, "\n"), tool->help);
		point_to_help(cli);
	}
	if (!cli->files.count)
		options_add_word(cli, &cli->files, "-");
}

int cli_finish(struct cli *cli)
{
	cli_clear_progress(cli);
	free(cli->files.all);
	free(cli->selection.patterns.items);
	return (int)cli->status;
}

/* Starts a tool, reads the options that all tools have, and prints messages. */
#include "cli/cli.h"

#include <errno.h>
#include <jansson.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/pool.h"
#include "cli/complete.h"
#include "cli/part_files.h"
#include "cli/select.h"

#define GZIP_EXTENSION ".gz"

void cli_clear_progress(struct cli *cli)
{
	if (cli->progress_shown)
		fputs("\r\033[K", stderr);
	cli->progress_shown = false;
}

static PRINTF_LIKE(2, 0) void print_message(struct cli *cli, const char *format, va_list arguments)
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

#define PRINT_MESSAGE(cli, format) \
	do { \
		va_list arguments; \
		va_start(arguments, format); \
		print_message(cli, format, arguments); \
		va_end(arguments); \
	} while (0)

void cli_note(struct cli *cli, const char *format, ...)
{
	if (!cli->quiet)
		PRINT_MESSAGE(cli, format);
}

void cli_error(struct cli *cli, const char *format, ...)
{
	PRINT_MESSAGE(cli, format);
}

void cli_fail(struct cli *cli, const char *format, ...)
{
	PRINT_MESSAGE(cli, format);
	exit(cli->runs_command ? STATUS_OWN_FAILURE : STATUS_FAILED);
}

static noreturn void point_to_help(const struct cli *cli)
{
	fprintf(stderr, "Try '%s --help'.\n", cli->tool->name);
	exit(STATUS_USAGE);
}

void cli_misuse(struct cli *cli, const char *format, ...)
{
	PRINT_MESSAGE(cli, format);
	point_to_help(cli);
}

void cli_end_printing(struct cli *cli)
{
	if (fflush(stdout) != 0)
		cli_fail(cli, "standard output: cannot write: %s", strerror(errno));
	exit(STATUS_DONE);
}

static bool is_gzip_name(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && strcasecmp(dot, GZIP_EXTENSION) == 0;
}

static const char *format_at(const void *formats, size_t index)
{
	return ((const struct format *)formats)[index].name;
}

/* Selects the format that has the first `length` bytes of `text` as its name or extension. */
static bool find_format(struct cli *cli, const char *text, size_t length)
{
	for (const struct format *format = cli->tool->formats; format->name; format++) {
		const char *names[] = {format->name, format->extensions[0], format->extensions[1]};

		for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++) {
			if (strncasecmp(names[i], text, length) == 0 && !names[i][length]) {
				cli->format = (size_t)(format - cli->tool->formats);
				cli->format_given = true;
				return true;
			}
		}
	}
	return false;
}

/* A tool with one format accepts any extension silently, except these of other formats. */
static bool is_well_known(const char *extension, size_t length)
{
	static const char *const known[] = {"html", "htm",   "svg", "png", "pdf",
	                                    "json", "jsonl", "txt", "csv", "mlpd"};

	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (strncasecmp(known[i], extension, length) == 0 && !known[i][length])
			return true;
	return false;
}

static void pick_format(struct cli *cli, struct choices formats, const char *name)
{
	const char *file = cli->output ? basename(cli->output) : "";
	size_t length = strlen(file) - (is_gzip_name(file) ? strlen(GZIP_EXTENSION) : 0);
	const char *dot = memrchr(file, '.', length);

	if (name && !find_format(cli, name, strlen(name)))
		choices_refuse(formats, cli, "format", "format", name, strlen(name));
	if (name || !dot)
		return;
	length -= (size_t)(dot + 1 - file);
	if (find_format(cli, dot + 1, length))
		return;
	if (format_at(formats.table, 1))
		cli_note(cli, "no format goes by .%.*s, so %s gets the default; -f picks another",
		         (int)length, dot + 1, cli->output);
	else if (is_well_known(dot + 1, length))
		cli_note(cli, "%s will not be %.*s, as this tool writes only %s", cli->output,
		         (int)length, dot + 1, format_at(formats.table, 0));
}

static void add_options(struct cli *cli, const struct option *const *tables)
{
	for (; *tables; tables++)
		for (const struct option *option = *tables; option->name; option++)
			cli_check_memory(cli, vec_push(&cli->options, *option));
}

/* Parses the tool's own options, those of all tools, and those of the tool's kind. */
static void parse(struct cli *cli, const struct option *const *own,
                  const struct option *const *kind, int argc, char **argv)
{
	bool help = false, version = false;
	const struct option common[] = {
		{.name = "output", .letter = 'o', .is_path = true, .text = &cli->output},
		{.name = "gzip", .letter = 'z', .flag = &cli->gzip},
		{.name = "quiet", .letter = 'q', .flag = &cli->quiet},
		{.name = "help", .letter = 'h', .flag = &help},
		{.name = "version", .flag = &version},
		{0},
	};

	/* A tool has private parts of libmlpd built in, which fit only their own release. */
	if (strcmp(mlpd_version(), MLPD_VERSION) != 0)
		cli_fail(
			cli,
			"is of release " MLPD_VERSION
			" but has loaded libmlpd %s; install the two together, or check LD_LIBRARY_PATH",
			mlpd_version());
	/* Only for the widths of characters; the user's locale changes nothing. */
	setlocale(LC_CTYPE, "C.UTF-8");
	add_options(cli, own);
	add_options(cli, (const struct option *[]){common, NULL});
	add_options(cli, kind);
	if (argc > 1 && strcmp(argv[1], "--complete") == 0) {
		complete_print(cli, argv + 2);
		cli_end_printing(cli);
	}
	options_parse(cli, argc, argv);
	free(cli->options.items);
	if (help || version) {
		if (help)
			fputs(cli->tool->help, stdout);
		else
			printf("%s %s\n", cli->tool->name, mlpd_version());
		cli_end_printing(cli);
	}
	if (cli->output && strcmp(cli->output, "-") == 0)
		cli->output = NULL;
	if (cli->output && is_gzip_name(cli->output))
		cli->gzip = true;
}

void cli_show_usage(const struct cli *cli)
{
	fprintf(stderr, "%.*s\n", (int)strcspn(cli->tool->help, "\n"), cli->tool->help);
	point_to_help(cli);
}

static noreturn void refuse_no_file(struct cli *cli)
{
	if (cli->last_value && access(cli->last_value, F_OK) == 0)
		cli_error(cli, "no FILE is given, as '%s' is the value of --%s", cli->last_value,
		          cli->last_option);
	cli_show_usage(cli);
}

static unsigned parse_jobs(struct cli *cli, const char *text)
{
	uint64_t jobs;

	if (!options_read_number(text, 10, &jobs) || !jobs)
		cli_misuse(cli, "--jobs takes a number of threads, 1 or more, not '%s'", text);
	return (unsigned)MIN(jobs, POOL_MAX_JOBS);
}

/* Several threads may parse JSON, but only one may call exit. */
static atomic_flag out_of_memory = ATOMIC_FLAG_INIT;

/* When memory runs out, jansson's parser blames the text, drops a character or aborts. */
static void *allocate_or_end(size_t size)
{
	void *memory = malloc(size);

	if (memory)
		return memory;
	while (atomic_flag_test_and_set(&out_of_memory))
		pause();
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	exit(STATUS_FAILED);
}

void cli_start(struct cli *cli, const struct tool *tool, const struct option *const *tables,
               int argc, char **argv)
{
	const char *format = NULL, *jobs = NULL;
	const struct choices formats = {format_at, tool->formats};
	const struct option reading[] = {
		{.name = "format", .letter = 'f', .text = &format, .choices = formats},
		{.name = "jobs", .letter = 'j', .text = &jobs},
		{0}};
	struct select select;

	*cli = (struct cli){.tool = tool};
	/* A closed pipe ends a tool silently, even if its parent ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);
	atomic_flag_clear(&out_of_memory);
	json_set_alloc_funcs(allocate_or_end, free);

	parse(cli, tables, (const struct option *[]){reading, select_init(&select), NULL}, argc,
	      argv);
	pick_format(cli, formats, format);
	cli->jobs = jobs ? parse_jobs(cli, jobs) : pool_cores();
	select_finish(cli, &select);
	if (!cli->files.count && !cli->needs_no_file && isatty(STDIN_FILENO))
		refuse_no_file(cli);
	if (!cli->files.count)
		cli_check_memory(cli, vec_push(&cli->files, "-"));
	part_files_gather(cli, &cli->files);
}

void cli_start_command(struct cli *cli, const struct tool *tool, const struct option *options,
                       const char *output, int argc, char **argv)
{
	*cli = (struct cli){.tool = tool, .runs_command = true, .jobs = 1, .output = output};
	parse(cli, (const struct option *[]){options, NULL}, (const struct option *[]){NULL}, argc,
	      argv);
}

void cli_start_watching(struct cli *cli, const struct tool *tool, const struct option *options,
                        int argc, char **argv)
{
	*cli = (struct cli){.tool = tool, .takes_command = true, .jobs = 1};
	parse(cli, (const struct option *[]){options, NULL}, (const struct option *[]){NULL}, argc,
	      argv);
}

static bool has_standard_input(const struct strvec *paths)
{
	vec_each(path, paths)
		if (strcmp(*path, "-") == 0)
			return true;
	return false;
}

void cli_check_bases(struct cli *cli, struct strvec *bases)
{
	part_files_check_bases(cli, bases);
	part_files_gather(cli, bases);
	if (has_standard_input(bases) && has_standard_input(&cli->files))
		cli_misuse(cli, "standard input cannot be both sides of --diff");
}

int cli_finish(struct cli *cli)
{
	cli_clear_progress(cli);
	free(cli->files.items);
	free(cli->selection.patterns.items);
	map_free(&cli->copies);
	table_free(&cli->next_parts);
	return (int)cli->status;
}

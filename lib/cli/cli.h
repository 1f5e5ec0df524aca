/* What all tools share: the command line, messages and the exit status. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdnoreturn.h>

#include "base/compiler.h"
#include "cli/options.h"
#include "filter/selection.h"

enum status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_DAMAGED = 3,
	STATUS_OVER_LIMIT = 4,
	/* Of a tool that runs a command, as with env(1). */
	STATUS_OWN_FAILURE = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127
};

struct format {
	const char *name;          /* also a file extension that selects the format */
	const char *extensions[2]; /* more extensions, which -f accepts too */
	bool binary;
};

struct tool {
	const char *name;
	const char *help;             /* the first line is the usage */
	const struct format *formats; /* the default first; ends with a NULL name */
};

struct cli {
	const struct tool *tool;
	VEC(struct option) options; /* during parsing; an option hides any later one of its name */
	struct strvec files;        /* at least one; "-" is standard input */
	const char *last_value, *last_option; /* the last word used as a value, and its option */
	bool needs_no_file;                   /* an option prints something in place of reading */
	bool runs_command;  /* in place of reading files; such a tool has no formats */
	bool takes_command; /* in place of a file, after "--" */
	char **command;     /* ends with NULL; NULL if none was given */
	const char *output; /* NULL is standard output */
	size_t format;      /* an index into the tool's formats */
	bool format_given;  /* by -f or by the name of the output */
	bool gzip, quiet;
	unsigned jobs; /* how many threads may work at once: 1 to POOL_MAX_JOBS */
	struct selection selection;
	bool copies_events;    /* the tool wants events as in the file: see trace/native_events.h */
	bool selected;         /* the selection has kept something of some file */
	uint64_t kinds_before; /* the event kinds in the files, before the selection */
	bool accepts_steps;    /* set by a tool that can deal with MLPD_HAS_STEPS */
	bool accepts_payloads; /* likewise, and with MLPD_HAS_PAYLOAD too */
	bool no_progress;      /* set by a tool that prints to the terminal as it reads */
	bool reads_twice;      /* set by a tool that opens each file twice, so pipes need a copy */
	struct map copies; /* 1 + the descriptor of each such copy, by the address of its path */
	TABLE(const char *) next_parts; /* by the address of the path before; see part_files.h */
	bool progress_shown;
	enum status status;
};

/*
 * Sets up the process and reads the command line: the common options, and those of each table in
 * the NULL-terminated list. Deals with --help, --version, --complete and wrong usage by itself.
 */
void cli_start(struct cli *cli, const struct tool *tool, const struct option *const *tables,
               int argc, char **argv);

/* As cli_start, for a tool that runs a command. Without -o, the output is `output`. */
void cli_start_command(struct cli *cli, const struct tool *tool, const struct option *options,
                       const char *output, int argc, char **argv);

/* As cli_start, for a tool without formats or a selection that takes files, or "--" and a command.
 */
void cli_start_watching(struct cli *cli, const struct tool *tool, const struct option *options,
                        int argc, char **argv);

/* The lines of --help for the options that every tool has, bar --format. */
#define SELECTION_HELP \
	"      --thread NAME, --from TIME, --to TIME, --stack METHOD, --span NAME,\n" \
	"      --slower-than TIME  read only a part of the trace, as mlpd-filter does\n"
#define CSHARP_HELP "      --csharp       C# names, without the plumbing of tasks and awaiters\n"

#define NO_NATIVE_HELP "      --no-native    count native code for its managed caller\n"

#define OUTPUT_HELP \
	"  -o, --output FILE  write to FILE; -z or .gz compresses\n" \
	"  -j, --jobs N       work on N threads; by default on all cores\n" \
	"  -q, --quiet        no notes and no progress line\n" \
	"  -h, --help         show this help; --version shows the version\n"

/* Gathers the parts among the bases of --diff. Standard input on both sides ends the program. */
void cli_check_bases(struct cli *cli, struct strvec *bases);

/* Each writes one line to standard error, led by the tool's name and safe on a terminal. */
void cli_note(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3); /* unless -q */
void cli_error(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
noreturn void cli_fail(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
noreturn void cli_misuse(struct cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

static inline void cli_check_memory(struct cli *cli, bool ok)
{
	if (!ok)
		cli_fail(cli, "out of memory");
}

/* Flushes stdout and ends the program, after an option that only prints, such as --help. */
noreturn void cli_end_printing(struct cli *cli);

/* Ends the program with the usage line, for a command line that names nothing to work on. */
noreturn void cli_show_usage(const struct cli *cli);

/* Erases the progress line, if one is shown. */
void cli_clear_progress(struct cli *cli);

/* Frees the command line and returns the exit status. */
int cli_finish(struct cli *cli);

#endif

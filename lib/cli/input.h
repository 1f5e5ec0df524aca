/* One FILE of the command line as an event source, with a progress line and damage messages. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <stddef.h>

#include "cli/cli.h"
#include "filter/guess.h"
#include "trace/native_events.h"
#include "trace/parts.h"
#include "trace/windows_clock.h"

enum input_mode {
	INPUT_ONCE,
	INPUT_REWINDABLE,
	INPUT_RESTARTABLE, /* rewindable too, and the tool calls input_must_restart */
	INPUT_FOLLOW       /* waits for more at the end, until SIGINT or SIGTERM */
};

struct input {
	struct event_source file;
	struct parts_source joined;
	struct windows_clock_source repaired;
	struct native_source native, plain;
	struct event_source *whole;
	struct event_source *source; /* the selected events, which the tool reads */
	struct cli *cli;
	const char *name; /* for messages */
	struct mlpd_reader_options options;
	struct mlpd_reader *reader;
	/* A rotated recording is one input, whose files are opened in turn. */
	const char *first_part, *part;
	struct mlpd_reader *last_reader; /* of the last part, which may still be growing */
	struct out parts_name;
	struct filter filter;
	struct guess guess;
	bool selects, guesses;
	bool is_last; /* of the files, so a selection that is still empty is an error */
	uint64_t faults, most_faults;   /* in this pass, and the most in any pass */
	uint64_t dropped, most_dropped; /* events that the agent had no room for, likewise */
	/* The progress line. */
	bool wants_progress;
	unsigned passes, batches;
	uint64_t size, due_ms;
};

_Static_assert(offsetof(struct input, file) == 0, "the file's event source is cast to its input");

/* Copies all that `fd` gives to an unlinked file, and returns that. A failure ends the program. */
int input_copy_to_scratch(struct cli *cli, int fd, const char *name);

/* A failure ends the program. */
void input_open(struct input *input, struct cli *cli, const char *path, enum input_mode mode);

/* Opens a file to be read once, with the `wait` and `context` of struct mlpd_reader_options. */
void input_open_waiting(struct input *input, struct cli *cli, const char *path,
                        int (*wait)(void *context), void *context);

/* If `result` is negative, prints the error with the input's name and ends the program. */
int input_check(struct input *input, int result, const struct mlpd_error *error);

/* Gives the next batch of events; false at the end. A failure ends the program. */
bool input_next(struct input *input, const struct mlpd_event **events, size_t *count);

/*
 * Call when the analysis of an INPUT_RESTARTABLE has ended, before its result is checked. If true,
 * the analysis was given the wrong events, and must forget them and read the source once more.
 */
bool input_must_restart(struct input *input);

void input_close(struct input *input);

#endif

/* One FILE of the command line as a feed, with its progress line and its messages about damage. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <stddef.h>

#include "cli/cli.h"
#include "filter/filter.h"
#include "trace/native_events.h"
#include "trace/windows_clock.h"

enum input_mode {
	INPUT_ONCE,
	INPUT_REWINDABLE,
	INPUT_FOLLOW /* waits for more at the end, until SIGINT or SIGTERM */
};

struct input {
	struct event_source file;
	struct windows_clock_source repaired;
	struct native_source native, plain;
	struct event_source *whole;
	struct event_source *source; /* what the options select of it: read this one */
	struct cli *cli;
	const char *name; /* for messages */
	struct mlpd_reader *reader;
	struct filter filter;
	bool selects;
	bool is_last; /* of the files, so a selection that has found nothing by now never will */
	uint64_t faults, faults_told;   /* in this pass, and in the longest */
	uint64_t dropped, most_dropped; /* events that the agent had no room for, likewise */
	/* The progress line. */
	bool wants_progress;
	unsigned passes, batches;
	uint64_t size, due_ms;
};

_Static_assert(offsetof(struct input, file) == 0, "the file's event source is cast to its input");

/* A failure ends the program. */
void input_open(struct input *input, struct cli *cli, const char *path, enum input_mode mode);

/* Ends the program if `result` is negative, with the error as one of this input. */
int input_check(struct input *input, int result, const struct mlpd_error *error);

/* The next batch of the feed; false at its end. A failure ends the program. */
bool input_next(struct input *input, const struct mlpd_event **events, size_t *count);

void input_close(struct input *input);

#endif

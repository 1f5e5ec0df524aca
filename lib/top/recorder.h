/* Runs mlpd-record on a command, with the trace in a pipe. */
#ifndef TOP_RECORDER_H
#define TOP_RECORDER_H

#include <sys/types.h>

#include "cli/cli.h"

struct recorder {
	pid_t pid;
	char path[32]; /* opens the pipe */
};

/* With `keeps_input`, the command does not get our standard input. A failure ends the program. */
void recorder_start(struct recorder *recorder, struct cli *cli, bool keeps_input);

/* Waits for the end, and returns the status as a shell gives it. */
int recorder_wait(const struct recorder *recorder);

#endif

/* Command lines that between them use every tool, output format and way through a trace. */
#ifndef RIG_COMMANDS_H
#define RIG_COMMANDS_H

#include "tests/rig/run.h"
#include "tests/rig/valid.h"

struct command {
	const char *line; /* as in struct job; its @ is a second trace */
	validator *valid;
};

/* Those of one tool are together. */
extern const struct command commands[];
extern const size_t command_count;

/* What no input may break: the status, the messages and the format. NULL if all is well. */
const char *command_judge(const struct command *command, const struct outcome *outcome);

/* Runs it and fails the test unless all is well. Returns the status. */
int command_check(const struct command *command, struct bytes input, struct bytes other);

#endif

/* The options that pick a part of a trace, which every tool takes. */
#ifndef CLI_SELECT_H
#define CLI_SELECT_H

#include "cli/options.h"

#define SELECT_OPTIONS 16

/* The values of the options, as typed. */
struct select {
	struct strvec threads, not_threads, stacks, not_stacks, classes, types, not_types;
	struct strvec spans, not_spans;
	const char *from, *to, *time, *last, *slower, *faster, *began;
	struct option options[SELECT_OPTIONS + 1];
};

/* Returns the table of options that fill `select` in. */
const struct option *select_init(struct select *select);

/* Fills in cli->selection, and frees `select`. Wrong usage ends the program. */
void select_finish(struct cli *cli, struct select *select);

#endif

/* What mlpd-record's command line asks for, and the agent's options that follow from it. */
#ifndef RECORD_PLAN_H
#define RECORD_PLAN_H

#include "base/out.h"
#include "cli/cli.h"
#include "runtime/settings.h"

struct record_plan {
	struct out args;          /* for the agent, bar the ring's id; free of spaces and quotes */
	struct settings settings; /* what the agent will make of them */
	uint32_t convert_to;      /* a data version; 0 if it is the one that the agent writes */
	bool lacks_samples;       /* that version has no place for them */
	bool paused;              /* at the start */
	int64_t delay_ns, duration_ns;
};

/* Starts the cli too. Wrong usage, or an event that the machine lacks, ends the program. */
void record_plan_read(struct record_plan *plan, struct cli *cli, const struct tool *tool, int argc,
                      char **argv);

void record_plan_free(struct record_plan *plan);

#endif

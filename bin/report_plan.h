/* The command line of mlpd-report. */
#ifndef BIN_REPORT_PLAN_H
#define BIN_REPORT_PLAN_H

#include "cli/thresholds.h"
#include "profile/profile.h"
#include "report/report.h"

enum report_format {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_LCOV
};

struct report_plan {
	struct report_options options;
	size_t shown; /* how many sections to print; the rest serve the limits and the summary */
	bool named;   /* the user has chosen the sections */
	bool wants_lines; /* the user has given --lines */
	struct strvec bases;
	struct thresholds thresholds;
	struct selection methods;
	struct out files; /* holds options.files */

	/* --source and --explain print in place of the sections, and from stacks. */
	const char *source, *source_dir;
	bool explains, normalizes;
	struct profile_options stacks;
};

/* Calls cli_start. Wrong usage ends the program. */
void report_plan_read(struct report_plan *plan, struct cli *cli, const struct tool *tool, int argc,
                      char **argv);

void report_plan_free(struct report_plan *plan);

#endif

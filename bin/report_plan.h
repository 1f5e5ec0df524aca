/* The command line of mlpd-report. */
#ifndef BIN_REPORT_PLAN_H
#define BIN_REPORT_PLAN_H

#include "cli/thresholds.h"
#include "report/report.h"

enum report_format {
	REPORT_TEXT,
	REPORT_JSON,
	REPORT_LCOV
};

struct report_plan {
	struct report_options options;
	size_t shown; /* how many sections to print; the rest are only for the limits */
	bool named;   /* the user has chosen the sections */
	struct strvec bases;
	struct thresholds thresholds;
	struct selection methods;
};

/* Calls cli_start. Wrong usage ends the program. */
void report_plan_read(struct report_plan *plan, struct cli *cli, const struct tool *tool, int argc,
                      char **argv);

void report_plan_free(struct report_plan *plan);

#endif

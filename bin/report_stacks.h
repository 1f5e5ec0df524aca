/* The two reports of mlpd-report that are made from stacks, and not from sections. */
#ifndef BIN_REPORT_STACKS_H
#define BIN_REPORT_STACKS_H

#include "bin/report_plan.h"
#include "cli/output.h"

/* Each reads the traces, writes and closes the output, and ends the program after a failure. */
void report_source(struct cli *cli, const struct report_plan *plan, struct output *output);
void report_explain(struct cli *cli, const struct report_plan *plan, struct output *output);

#endif

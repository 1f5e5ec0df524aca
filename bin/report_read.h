/* The reading of mlpd-report's files and of its base. A failure ends the program. */
#ifndef BIN_REPORT_READ_H
#define BIN_REPORT_READ_H

#include "bin/report_plan.h"

/* Adds the traces up, and returns the document. The caller frees the document and `report`. */
json_t *report_read(struct cli *cli, const struct report_plan *plan, struct report *report);

/* Returns the document for --diff: computed from traces, or read from a saved report. */
json_t *report_read_base(struct cli *cli, const struct report_plan *plan);

#endif

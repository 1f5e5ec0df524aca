/* Compares two reports, for --diff. */
#ifndef REPORT_COMPARE_H
#define REPORT_COMPARE_H

#include "report/report.h"

/* Adds "diff" to the report: each metric that both reports have, and its rows that differ. */
void compare_describe(json_t *root, const json_t *base);

void compare_print(const json_t *root, const struct report_options *options, struct out *out);

#endif

/* The warnings that several tools give when a trace cannot answer the question. */
#ifndef CLI_WARN_H
#define CLI_WARN_H

#include "cli/cli.h"
#include "trace/missing_data.h"

/* The warnings are notes: neither the output nor the status changes. */
void warn_of_missing_data(struct cli *cli, const struct missing_data *missing);

#endif

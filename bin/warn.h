/* The warnings that several tools give when a trace cannot answer the question. */
#ifndef BIN_WARN_H
#define BIN_WARN_H

#include "bin/cli.h"
#include "trace/doubts.h"

/* They are notes: neither the output nor the status changes. */
void warn_of_doubts(struct cli *cli, const struct doubts *doubts);

#endif

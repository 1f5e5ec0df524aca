/* Rewrites what the agent recorded in the data version that was asked for. */
#ifndef BIN_RECORD_CONVERT_H
#define BIN_RECORD_CONVERT_H

#include "bin/record_plan.h"

/* Reads `from` from its start, and as far as it goes if it is cut. Both stay the caller's. */
int record_convert(const struct record_plan *plan, int from, int to, bool gzip,
                   struct mlpd_error *error);

#endif

/* Rewrites the agent's trace in the data version that the user asked for. */
#ifndef RECORD_CONVERT_H
#define RECORD_CONVERT_H

#include "record/plan.h"

/* Reads `from` from its start, and accepts a truncated trace. Closes neither descriptor. */
int record_convert(const struct record_plan *plan, int from, int to, bool gzip,
                   struct mlpd_error *error);

#endif

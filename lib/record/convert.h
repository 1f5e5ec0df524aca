/* Rewrites what the agent recorded in the data version that was asked for. */
#ifndef RECORD_CONVERT_H
#define RECORD_CONVERT_H

#include "record/plan.h"

/* Reads `from` from its start, and as far as it goes if it is cut. Both stay the caller's. */
int record_convert(const struct record_plan *plan, int from, int to, bool gzip,
                   struct mlpd_error *error);

#endif

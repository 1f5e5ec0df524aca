/* The number of event kinds, for files that do not need the global table `kinds` of kinds.h. */
#ifndef WIRE_KIND_COUNT_H
#define WIRE_KIND_COUNT_H

#include "mlpd.h"

#define KIND_COUNT (MLPD_AOT_ID + 1)

/* These two are in no trace: trace/native_events.h gives them to native allocations and frees. */
#define KIND_MALLOC KIND_COUNT
#define KIND_FREE (KIND_COUNT + 1)
#define KIND_LIMIT (KIND_COUNT + 2)

_Static_assert(KIND_LIMIT < 64, "sets of kinds are 64-bit masks, with a spare bit for ranges");

#endif

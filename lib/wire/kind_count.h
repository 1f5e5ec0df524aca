/* How many kinds of event there are. */
#ifndef WIRE_KIND_COUNT_H
#define WIRE_KIND_COUNT_H

#include "mlpd.h"

#define KIND_COUNT (MLPD_AOT_ID + 1)

/* In no file: trace/native.h gives these to the allocations and frees of the native heap. */
#define KIND_MALLOC KIND_COUNT
#define KIND_FREE (KIND_COUNT + 1)
#define KIND_LIMIT (KIND_COUNT + 2)

#endif

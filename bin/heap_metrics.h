/* The metrics of mlpd-heap's --fail-above. */
#ifndef BIN_HEAP_METRICS_H
#define BIN_HEAP_METRICS_H

#include "cli/thresholds.h"
#include "heap/query.h"

extern const struct metric heap_metrics[];

/* Whether any limit needs the dominators to be loaded for heap_metrics_measure. */
bool heap_metrics_needs_dominators(const struct thresholds *thresholds);

/* A thresholds_measure, whose context is a struct heap_query. */
bool heap_metrics_measure(void *context, const struct limit *limit, bool of_base, uint64_t *value,
                          struct out *why);

#endif

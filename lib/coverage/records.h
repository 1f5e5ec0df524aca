/* Turns the catalog's hits into the records of a trace. */
#ifndef COVERAGE_RECORDS_H
#define COVERAGE_RECORDS_H

#include <stdbool.h>

#include "mlpd.h"

typedef void coverage_put(struct mlpd_event *event);

/*
 * Emits the records that the trace lacks: each method that is new or has run, with its hits since
 * it was last stored, and the current totals of those methods' classes and assemblies. `stores`
 * says that `put` writes to the trace, so that later calls leave these records out. Allocates
 * nothing.
 */
void coverage_records_emit(coverage_put *put, bool stores);

#endif

/* Turns the catalog's hits into the records of a trace. */
#ifndef COVERAGE_RECORDS_H
#define COVERAGE_RECORDS_H

#include "mlpd.h"

typedef void coverage_put(struct mlpd_event *event);

/*
 * Emits the records that the trace lacks: each method that is new or has run, with its hits since
 * it was last stored, and the current totals of those methods' classes and assemblies. Allocates
 * nothing.
 */
void coverage_records_emit(coverage_put *put);

/* Marks all that the last coverage_records_emit emitted as stored in the trace. */
void coverage_records_mark_stored(void);

#endif

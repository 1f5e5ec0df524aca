/* Turns the catalog's hits into the records of a trace. */
#ifndef COVERAGE_RECORDS_H
#define COVERAGE_RECORDS_H

#include "mlpd.h"

typedef void coverage_put(struct mlpd_event *event);

/*
 * Gives what the trace lacks: each method that is new or has run, with its hits since it was last
 * stored, and the present totals of their classes and assemblies. This allocates nothing.
 */
void coverage_records_give(coverage_put *put);

/* Notes that the trace has all that was given. */
void coverage_records_stored(void);

#endif

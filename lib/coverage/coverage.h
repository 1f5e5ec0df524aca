/* Counts how often each statement of the program's own assemblies runs. */
#ifndef COVERAGE_COVERAGE_H
#define COVERAGE_COVERAGE_H

#include <stdbool.h>

void coverage_install(void);

/* The service thread calls this each second, and with `stopped` as soon as recording stops. */
void coverage_update(bool stopped);

/*
 * Writes the remaining coverage. During a shutdown, writing is left to the shutdown's end, as
 * finalizers still run.
 */
void coverage_finish(void);

#endif

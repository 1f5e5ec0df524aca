/* How often each statement of the program's own assemblies ran. */
#ifndef COVERAGE_COVERAGE_H
#define COVERAGE_COVERAGE_H

#include <stdbool.h>

void coverage_install(void);

/* The service thread calls this each second, and with `stopped` as soon as recording stops. */
void coverage_follow(bool stopped);

/* Writes what is not written yet. During a shutdown that waits for its end, as finalizers run. */
void coverage_finish(void);

#endif

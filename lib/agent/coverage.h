/* How often each statement of the program's own assemblies ran. */
#ifndef AGENT_COVERAGE_H
#define AGENT_COVERAGE_H

#include <stdbool.h>

void coverage_install(void);

/* The service thread calls this each second, and with `stopped` as soon as recording stops. */
void coverage_follow(bool stopped);

/* Writes what is not written yet, on a thread that Mono knows. */
void coverage_finish(void);

#endif

/* Counts how often each statement of the program's own assemblies runs. */
#ifndef COVERAGE_COVERAGE_H
#define COVERAGE_COVERAGE_H

void coverage_install(void);

#endif

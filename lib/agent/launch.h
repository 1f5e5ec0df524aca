/* Starts the trace: parses the options, and sets up the ring and the header. Needs no Mono. */
#ifndef AGENT_LAUNCH_H
#define AGENT_LAUNCH_H

#include <stdbool.h>

/*
 * Makes "mlpd:OPTIONS" from the text after "--profile=". The caller frees the result, which is NULL
 * when memory runs out.
 */
char *launch_args(const char *description);

/* False if this process will record nothing. A message says why, unless Mono only compiles. */
bool launch(const char *args);

#endif

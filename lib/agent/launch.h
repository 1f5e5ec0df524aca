/* Starts the trace: its options, its ring and its header. None of it needs Mono. */
#ifndef AGENT_LAUNCH_H
#define AGENT_LAUNCH_H

#include <stdbool.h>

/* "mlpd:OPTIONS" from what follows "--profile=", or NULL when memory runs out. Free it. */
char *launch_args(const char *description);

/* False, with a message unless Mono only compiles, if this process will record nothing. */
bool launch(const char *args);

#endif

/* Starts the trace: its options, its ring and its header. None of it needs Mono. */
#ifndef AGENT_LAUNCH_H
#define AGENT_LAUNCH_H

#include <stdbool.h>

/* Takes what follows "--profile=". False, with a message, if this process will record nothing. */
bool launch(const char *description);

#endif

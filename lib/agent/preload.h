/* Intercepts libc's allocation functions when the agent is in LD_PRELOAD. */
#ifndef AGENT_PRELOAD_H
#define AGENT_PRELOAD_H

#include <stdbool.h>

/* Whether the program's calls of malloc reach the agent. */
bool preload_works(void);

#endif

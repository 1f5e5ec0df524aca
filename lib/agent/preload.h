/* The functions of libc that the agent stands in for, when it is in LD_PRELOAD. */
#ifndef AGENT_PRELOAD_H
#define AGENT_PRELOAD_H

#include <stdbool.h>

/* Whether the program's malloc is ours. */
bool preload_works(void);

#endif

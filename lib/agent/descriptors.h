/*
 * Gives a thread of the agent a private descriptor table, which the program cannot see. A program
 * may close any descriptor, reuse its number, or need every descriptor that its limit allows. So
 * each thread of the agent that opens files has such a table.
 */
#ifndef AGENT_DESCRIPTORS_H
#define AGENT_DESCRIPTORS_H

#include "agent/agent.h"

/*
 * Gives the calling thread its own table, which holds only the descriptor `kept` (-1 for none).
 * False if the system forbids private tables.
 */
bool descriptors_isolate(int kept);

/* Whether descriptors_isolate has succeeded on the calling thread. */
extern THREAD_LOCAL bool descriptors_are_isolated;

#endif

/*
 * A program may close any descriptor, reuse its number, or need every one that its limit allows.
 * So each thread of the agent that opens files has a descriptor table of its own, which the program
 * cannot see.
 */
#ifndef AGENT_DESCRIPTORS_H
#define AGENT_DESCRIPTORS_H

#include <stdbool.h>

/*
 * Gives the calling thread its own table, which holds only `kept`, or nothing if that is -1. False
 * if the system forbids that.
 */
bool descriptors_isolate(int kept);

/* Whether the calling thread has done so. */
bool descriptors_are_isolated(void);

#endif

/* Prints the agent's messages on the program's standard error. */
#ifndef AGENT_MESSAGES_H
#define AGENT_MESSAGES_H

#include "base/compiler.h"

/* Call before the first message. */
void messages_init(void);

/* Starts the messenger thread. Call before any thread gets a private descriptor table. */
void messages_start(void);

/* Prints one line. */
void messages_print(const char *format, ...) PRINTF_LIKE(1, 2);

#endif

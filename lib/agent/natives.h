/* The names of the native functions that samples meet. In a stack each goes by its address. */
#ifndef AGENT_NATIVES_H
#define AGENT_NATIVES_H

#include <stdint.h>

/* Has the service thread name the function, once. Safe in a signal handler. */
void natives_note(uintptr_t start, uintptr_t size);

/* Names those that have been noted. Not for two threads at once. */
void natives_name(void);

#endif

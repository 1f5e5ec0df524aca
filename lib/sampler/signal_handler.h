/* The handler of the sampling signal. */
#ifndef SAMPLER_SIGNAL_HANDLER_H
#define SAMPLER_SIGNAL_HANDLER_H

#include <stdbool.h>

/* Installs the handler unless it is installed. False if the program has its own handler. */
bool signal_handler_install(void);

/* The handler walks no stack after this returns. */
void signal_handler_stop(void);

#endif

/* Lets the user control a recording through a FIFO. */
#ifndef AGENT_CONTROL_H
#define AGENT_CONTROL_H

/* Starts the thread that reads commands from the FIFO, which is created if need be. */
void control_start(const char *path);

#endif

/* Records the runtime's counters. */
#ifndef AGENT_COUNTERS_H
#define AGENT_COUNTERS_H

/* Writes the counters that have changed. Only one thread at a time may call this. */
void counters_read(void);

#endif

/* Writes the trace from inside the profiled process, when no mlpd-record does. */
#ifndef AGENT_INPROCESS_WRITER_H
#define AGENT_INPROCESS_WRITER_H

#include "ring/ring.h"

/*
 * Starts to drain the ring to a file, a command or standard output. A further Mono under
 * mlpd-record passes mlpd-record's ring as `shared`: then no existing file is replaced, and the new
 * file is listed in that ring.
 */
bool inprocess_writer_open(const char *output, struct ring *shared);

/* Ends the trace. Call this under mlpd-record too. */
void inprocess_writer_close(void);

/* For a signal handler: ends a trace that this process writes, and waits at most `wait_ms`. */
void inprocess_writer_close_from_signal(int wait_ms);

/* Resolves native symbols, unless mlpd-record does. Only one thread at a time may call this. */
void inprocess_writer_name_functions(void);

#endif

/* Gives the agent a moment before a signal or a crash ends the program as it would have anyway. */
#ifndef COVERAGE_FATAL_SIGNALS_H
#define COVERAGE_FATAL_SIGNALS_H

/*
 * Call it once Mono has set its own handlers. `speak` runs in a signal handler, and at times the
 * program goes on after it.
 */
void fatal_signals_install(void (*speak)(void));

/* Holds up an exit while a signal that came before it is ending the program. */
void fatal_signals_await(void);

#endif

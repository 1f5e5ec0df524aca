/*
 * Runs a callback before a signal or a crash ends the program, without changing how the program
 * ends.
 */
#ifndef COVERAGE_FATAL_SIGNALS_H
#define COVERAGE_FATAL_SIGNALS_H

/*
 * Call once Mono has set its own handlers. `callback` runs in a signal handler, and the program
 * sometimes continues afterwards.
 */
void fatal_signals_install(void (*callback)(void));

/* Delays an exit while an earlier signal is ending the program. */
void fatal_signals_await(void);

#endif

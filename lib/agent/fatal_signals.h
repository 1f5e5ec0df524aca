/*
 * Saves what the trace still lacks before a signal or a crash ends the program, without changing
 * how the program ends.
 */
#ifndef AGENT_FATAL_SIGNALS_H
#define AGENT_FATAL_SIGNALS_H

/* On SIGTERM, SIGINT and SIGHUP, writes coverage and ends a trace that this process writes. */
void fatal_signals_catch_terminations(void);

/* On a crash, writes coverage. Call once Mono has set its own handlers. */
void fatal_signals_catch_crashes(void);

/* Delays an exit while an earlier signal is ending the program. */
void fatal_signals_await(void);

#endif

/*
 * Runs the command of mlpd-record, and handles the signals and timers around it. Signal handlers do
 * the work, so that the work goes on while a write is blocked. The state is global: a program has
 * one command.
 */
#ifndef RECORD_PROCESS_H
#define RECORD_PROCESS_H

#include "record/plan.h"
#include "ring/ring.h"

/* With `divert`, the command's output goes to our standard error. A failure ends the program. */
void record_process_start(struct cli *cli, const struct record_plan *plan, struct ring *ring,
                          int ring_id, bool divert);

/* True while the command runs, or while a process that the command left behind still records. */
bool record_process_running(struct cli *cli);

/* Whether SIGUSR1 has asked the flight recorder for a file since the last call. */
bool record_process_take_request(void);

/* Whether the command has exited with a status other than 0, rather than by a signal. */
bool record_process_failed(void);

/* The command's exit status. If a signal ended the command, the same signal ends this process. */
int record_process_status(void);

#endif

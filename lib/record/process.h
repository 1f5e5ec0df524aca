/*
 * The command that mlpd-record runs, and the signals and timers around it. Handlers do the work, so
 * that it goes on while a write is blocked. A program has one command.
 */
#ifndef RECORD_PROCESS_H
#define RECORD_PROCESS_H

#include "record/plan.h"
#include "ring/ring.h"

/*
 * With `divert`, the command's standard output is our standard error. A failure ends the program.
 */
void record_process_start(struct cli *cli, const struct record_plan *plan, struct ring *ring,
                          int ring_id, bool divert);

/* True while the command runs, or a process that it left behind records. */
bool record_process_running(struct cli *cli);

/* Whether the command has ended by itself, with another status than 0. */
bool record_process_failed(void);

/* The command's exit status. If a signal ended it, the same one ends this process. */
int record_process_status(void);

#endif

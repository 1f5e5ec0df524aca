/*
 * Keeps the list of sampled threads in step with the process, native threads included, and accounts
 * for the CPU time that no signal has found. Only the monitor thread calls these.
 */
#ifndef SAMPLER_THREAD_SCAN_H
#define SAMPLER_THREAD_SCAN_H

#include "sampler/sampled.h"

/* Time counts from census_begin to census_end. Between an end and a beginning no clock runs. */
void census_begin(void);
void census_take(void);
void census_end(void);

/* Whether so many threads have started that those that have gone must give their clocks back. */
bool census_is_urgent(void);

void census_add_managed(pid_t tid);

void census_each(void (*visit)(struct sampled_thread *thread));

/* Gives the thread its clocks, if it has none and can have them. */
void census_arm(struct sampled_thread *thread);

#endif

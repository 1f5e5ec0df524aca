/*
 * Keeps the list of sampled threads in step with the process, native threads included, and accounts
 * for the CPU time that no signal has found. Only the monitor thread calls these.
 */
#ifndef SAMPLER_THREAD_SCAN_H
#define SAMPLER_THREAD_SCAN_H

#include "sampler/sampled.h"

/* Time counts from thread_scan_begin to thread_scan_end. Between an end and a beginning no clock
 * runs. */
void thread_scan_begin(void);
void thread_scan_run(void);
void thread_scan_end(void);

/* Whether so many threads have started that those that have gone must give their clocks back. */
bool thread_scan_is_urgent(void);

void thread_scan_add_managed(pid_t tid);

void thread_scan_each(void (*visit)(struct sampled_thread *thread));

/* Gives the thread its clocks, if it has none and can have them. */
void thread_scan_arm(struct sampled_thread *thread);

#endif

/*
 * Keeps the list of sampled threads in step with the process, native threads included, and accounts
 * for the CPU time that no signal has sampled. Only the sampling thread calls these functions.
 */
#ifndef SAMPLER_THREAD_SCAN_H
#define SAMPLER_THREAD_SCAN_H

#include "sampler/sampled.h"

/* Time counts from thread_scan_begin to thread_scan_end. Outside that span no timer is armed. */
void thread_scan_begin(void);
void thread_scan_run(void);
void thread_scan_end(void);

/* Whether so many threads have started that the timers of exited threads must be freed now. */
bool thread_scan_is_urgent(void);

void thread_scan_add_managed(pid_t tid);

void thread_scan_each(void (*visit)(struct sampled_thread *thread));

/* Arms the thread's timers, if they are disarmed and the thread can have timers. */
void thread_scan_arm(struct sampled_thread *thread);

#endif

/*
 * The interface of the sampling profiler. The sampling thread (sampling_thread.c) finds the threads
 * of the process (thread_scan.c) and gives each thread its timers (sample_timer.c). The timers send
 * a signal, whose handler (sampler.c) walks the stack (walker.c) and writes the samples that are
 * due (sampled.c). A blocked thread gets no signal: for wall time, the sampling thread reads the
 * blocked thread's stack from outside (wall.c).
 */
#ifndef SAMPLER_SAMPLER_H
#define SAMPLER_SAMPLER_H

#include <stdbool.h>

/* Starts sampling, if the settings ask for samples. */
void sampler_install(void);

/* Call these on the thread whose start or end Mono reports. */
void sampler_thread_started(void);
void sampler_thread_ending(void);

/* Call after recording has started or stopped. */
void sampler_follow_switch(void);

/* Writes the samples that are still due. No stack is walked after this returns. */
void sampler_stop(void);

/* Installs the signal handler unless it is installed. False if the program has its own handler. */
bool sampler_install_handler(void);

#endif

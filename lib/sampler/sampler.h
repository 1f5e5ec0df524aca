/*
 * Samples. The monitor thread (monitor.c) finds the threads of the process (census.c) and gives
 * each its clocks (sample_timer.c). Those send a signal, whose handler (sampler.c) walks the stack
 * (walker.c) and writes the samples that are due (sampled.c). A blocked thread gets no signal: for
 * wall time the monitor reads its stack from outside (wall.c).
 */
#ifndef SAMPLER_SAMPLER_H
#define SAMPLER_SAMPLER_H

#include <stdbool.h>

/* Starts to sample, if the settings ask for that. */
void sampler_install(void);

/* Call each on the thread that Mono reports. */
void sampler_thread_started(void);
void sampler_thread_ending(void);

/* Call after recording has started or stopped. */
void sampler_follow_switch(void);

/* Writes what is still due. No stack is walked after this. */
void sampler_stop(void);

/* Installs the handler unless it is there. False if the program has one of its own. */
bool sampler_take_signal(void);

#endif

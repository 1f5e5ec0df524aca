/*
 * The interface of the sampling profiler. The sampling thread (sampler.c) finds the threads of the
 * process (thread_scan.c) and gives each thread its timers (sample_timer.c). The timers send a
 * signal, whose handler (signal_handler.c) walks the stack (walker.c) and writes the samples that
 * are due (sampled.c). A blocked thread gets no signal: for wall time, the sampling thread reads
 * the blocked thread's stack from outside (wall.c).
 */
#ifndef SAMPLER_SAMPLER_H
#define SAMPLER_SAMPLER_H

/* Starts sampling, if the settings ask for samples. */
void sampler_install(void);

/* Call these on the thread whose start or end Mono reports. */
void sampler_thread_started(void);
void sampler_thread_ending(void);

/* Call after recording has started or stopped. */
void sampler_follow_switch(void);

/* Writes the samples that are still due. No stack is walked after this returns. */
void sampler_stop(void);

/* For the signal handler: asks that this thread's perf event be set to repeat. Does not wait. */
void sampler_request_repeat(void);

#endif

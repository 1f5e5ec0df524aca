/* The sampling thread, which owns the sample timers and runs the thread scan and the wall ticks. */
#ifndef SAMPLER_SAMPLING_THREAD_H
#define SAMPLER_SAMPLING_THREAD_H

void sampling_thread_start(void);

/* Returns once the sampling thread has written the samples that were due and has exited. */
void sampling_thread_stop(void);

/* Makes the sampling thread apply a start or a stop of the recording. */
void sampling_thread_wake(void);

/*
 * Call on a thread that Mono has started. Waits briefly for its timers, as the thread may end very
 * soon.
 */
void sampling_thread_register_self(void);

/*
 * For a signal handler: asks, without waiting, that the calling thread's perf event be set to
 * repeat.
 */
void sampling_thread_request_repeat(void);

#endif

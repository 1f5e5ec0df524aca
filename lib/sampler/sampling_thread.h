/* The thread that owns the sampler's clocks and descriptors, and runs the census and wall ticks. */
#ifndef SAMPLER_SAMPLING_THREAD_H
#define SAMPLER_SAMPLING_THREAD_H

void sampling_thread_start(void);

/* Returns once it has written what was due and has ended. */
void sampling_thread_stop(void);

/* Has it follow a start or a stop of the recording. */
void sampling_thread_wake(void);

/* For a thread that Mono has started: waits briefly for its clocks, as it may end very soon. */
void sampling_thread_attend_now(void);

/* For a signal handler: asks that the calling thread's clocks be looked at. */
void sampling_thread_attend_later(void);

#endif

/* The thread that owns the sampler's clocks and descriptors, and runs the census and wall ticks. */
#ifndef SAMPLER_SAMPLING_THREAD_H
#define SAMPLER_SAMPLING_THREAD_H

void monitor_start(void);

/* Returns once it has written what was due and has ended. */
void monitor_stop(void);

/* Has it follow a start or a stop of the recording. */
void monitor_wake(void);

/* For a thread that Mono has started: waits briefly for its clocks, as it may end very soon. */
void monitor_attend_now(void);

/* For a signal handler: asks that the calling thread's clocks be looked at. */
void monitor_attend_later(void);

#endif

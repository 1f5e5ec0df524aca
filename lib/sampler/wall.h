/*
 * Samples by wall time: each thread gets a sample at each tick, whether it runs, waits for a core
 * or sleeps.
 */
#ifndef SAMPLER_WALL_H
#define SAMPLER_WALL_H

/* Call on the sampling thread. A late tick also writes the samples of the missed ticks. */
void wall_tick(void);

#endif

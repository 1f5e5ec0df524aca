/* Wall time: each thread gets a sample at each tick, whether it runs, waits for a core or sleeps.
 */
#ifndef SAMPLER_WALL_H
#define SAMPLER_WALL_H

/* For the monitor thread. A late tick makes up for those that were missed. */
void wall_tick(void);

#endif

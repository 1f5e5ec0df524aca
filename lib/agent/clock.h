/*
 * The clock of events: CLOCK_MONOTONIC, read through the processor's time stamp counter where the
 * kernel trusts that counter.
 */
#ifndef AGENT_CLOCK_H
#define AGENT_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "base/monotonic.h"

extern struct clock {
	uint64_t scale; /* nanoseconds in 2^32 ticks; 0 if the counter is not used */
	uint64_t origin_ns, origin_ticks;
} agent_clock;

void clock_init(void);

/* Reads one of the system's clocks. Safe in a signal handler. */
static inline uint64_t clock_read_ns(clockid_t id)
{
	struct timespec time = {0};

	clock_gettime(id, &time);
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t clock_ns(void)
{
#ifdef __x86_64__
	if (agent_clock.scale) {
		unsigned __int128 ticks = __builtin_ia32_rdtsc() - agent_clock.origin_ticks;

		return agent_clock.origin_ns + (uint64_t)(ticks * agent_clock.scale >> 32);
	}
#endif
	return monotonic_ns();
}

#endif

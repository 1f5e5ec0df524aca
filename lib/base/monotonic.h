/* Reads and waits on the monotonic clock, for deadlines. */
#ifndef BASE_MONOTONIC_H
#define BASE_MONOTONIC_H

#include <semaphore.h>
#include <stdint.h>
#include <time.h>

#include "base/units.h"

static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t monotonic_ms(void)
{
	return monotonic_ns() / NS_PER_MS;
}

/* Converts a monotonic time or a duration. */
static inline struct timespec monotonic_timespec(uint64_t ns)
{
	return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

/*
 * As sem_clockwait on the monotonic clock, which only glibc has, from 2.30. Elsewhere the wait is
 * on the calendar clock, so setting the date meanwhile makes the wait longer or shorter.
 */
static inline int monotonic_wait(sem_t *semaphore, uint64_t due_ns)
{
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 30)
	struct timespec due = monotonic_timespec(due_ns);

	return sem_clockwait(semaphore, CLOCK_MONOTONIC, &due);
#else
	uint64_t now_ns = monotonic_ns();
	struct timespec date;

	clock_gettime(CLOCK_REALTIME, &date);

	struct timespec due = monotonic_timespec((due_ns > now_ns ? due_ns - now_ns : 0) +
	                                         (uint64_t)date.tv_nsec);
	due.tv_sec += date.tv_sec;
	return sem_timedwait(semaphore, &due);
#endif
}

#endif

/*
 * Records the native heap: the allocations and frees that preload.c intercepts. This code runs
 * wherever the program allocates, so it never calls Mono, allocates or takes a lock, and it
 * preserves errno.
 */
#ifndef AGENT_MALLOC_EVENTS_H
#define AGENT_MALLOC_EVENTS_H

#include "agent/thread.h"

/* Writes the synthetic class of native blocks, and begins to record. */
void malloc_events_start(void);

/*
 * While `ignore` is set, the calling thread's allocations are not recorded. Returns the old
 * setting.
 */
bool malloc_events_ignore(bool ignore);

/*
 * Call malloc_events_allocated after the real allocator and malloc_events_freed before it, so that
 * the reuse of an address has a later time than the free.
 */
void malloc_events_allocated(const void *block, size_t size, struct registers caller);
void malloc_events_freed(const void *block);

/*
 * For realloc, which may fail: call malloc_events_moving before realloc, and pass its result to
 * malloc_events_moved afterwards.
 */
uint64_t malloc_events_moving(const void *block);
void malloc_events_moved(uintptr_t block, uint64_t since_ns, bool freed);

/* Finds the bounds of the calling thread's stack, unless they are known. */
void malloc_events_prepare(void);

#endif

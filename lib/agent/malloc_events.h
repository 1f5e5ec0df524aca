/*
 * The native heap: writes what the functions of preload.c are asked for. Nothing here calls Mono,
 * allocates or takes a lock, as it runs wherever the program allocates. It all keeps errno.
 */
#ifndef AGENT_MALLOC_EVENTS_H
#define AGENT_MALLOC_EVENTS_H

#include "agent/thread.h"

/* Names the made-up class, and begins to record. */
void malloc_events_start(void);

/* While this is true, the calling thread's allocations are the agent's own. Returns what it was. */
bool malloc_events_ignore(bool ignore);

/* Call after the real allocator, and malloc_events_freed before, so that a reuse comes later in
 * time. */
void malloc_events_allocated(const void *block, size_t size, struct registers caller);
void malloc_events_freed(const void *block);

/* For realloc, which may fail: call the first before it, and the second with what that gave. */
uint64_t malloc_events_moving(const void *block);
void malloc_events_moved(uintptr_t block, uint64_t since_ns, bool freed);

/* Finds the bounds of the calling thread's stack, if that is still to do. */
void malloc_events_prepare(void);

#endif

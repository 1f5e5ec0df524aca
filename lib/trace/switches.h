/*
 * Which span each thread worked for at any time. An async program has several switches for each
 * span, so they are packed into a few bytes each.
 */
#ifndef TRACE_SWITCHES_H
#define TRACE_SWITCHES_H

#include "base/table.h"

struct span_switch {
	uint64_t time_ns;
	uint64_t span; /* an id, or 0 for none */
};

/* A switch, and later ones, each as the LEB128 of the time since the one before and of its span. */
struct switch_block {
	struct span_switch first;
	size_t start, end; /* in the thread's bytes */
};

struct thread_switches {
	VEC(struct switch_block) blocks;
	VEC(uint8_t) bytes;
	struct span_switch last;
};

/* All zero is empty. */
struct switches {
	TABLE(struct thread_switches) by_thread;
};

/* A span's id, and the times for which that answer holds. */
struct switch_interval {
	uint64_t span;
	uint64_t first_ns, last_ns;
};

/* `id` is the thread's. False when memory runs out. */
bool switches_add(struct switches *switches, uint64_t id, struct span_switch next);

/* Call after the last switches_add, and before switches_at. */
void switches_finish(struct switches *switches);

struct switch_interval switches_at(const struct switches *switches, uint64_t id, uint64_t time_ns);

void switches_free(struct switches *switches);

#endif

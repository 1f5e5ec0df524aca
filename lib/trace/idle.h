/* Finds the samples of sleeping threads, which Mono takes too and does not mark. */
#ifndef TRACE_IDLE_H
#define TRACE_IDLE_H

#include "base/intern.h"
#include "trace/code_map.h"

struct idle_site {
	uint64_t ip, innermost;
	uint64_t time_ns, hits;
};

/* All zero is empty. */
struct idle {
	struct intern keys; /* numbers the sites */
	VEC(struct idle_site) sites;
	struct map hits;     /* samples under a wait wrapper, by address */
	VEC(uint64_t) waits; /* the addresses that threads are known to wait at */
};

/* Call with every sample of the process. False when memory runs out. */
bool idle_add_sample(struct idle *idle, const struct mlpd_event *sample);

/* Adds an address to `waits`. False when memory runs out. */
bool idle_add_address(struct idle *idle, uint64_t ip);

/* Call once all names are known. False when memory runs out. */
bool idle_finish(struct process *process);

/* Whether a sample at that location is of a waiting thread. */
bool idle_at(const struct process *process, const struct code_location *location);

void idle_free(struct idle *idle);

#endif

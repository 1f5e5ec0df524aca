/*
 * The filter's fast paths, for runs of one thread's events that are all kept or all dropped: steps,
 * allocations, and whole buffers. What they decline goes through calls.h, event by event.
 */
#ifndef FILTER_RUNS_H
#define FILTER_RUNS_H

#include "filter/calls.h"
#include "filter/digests.h"
#include "filter/thread_spans.h"

/* The steps of an event that are still to be filtered. */
struct step_run {
	const struct mlpd_step *next, *end;
	uint64_t thread, time_ns; /* of the call before `next` */
	uint64_t last_ns;         /* of the last step */
};

/* Consumes leading steps while all are kept or all dropped. May consume none. */
void runs_take_steps(struct filter_state *state, struct step_run *steps);

/* Returns how many of the first events are allocations that the caller must keep as they are. */
size_t runs_take_allocs(struct filter_state *state, const struct mlpd_event *events,
                        const struct mlpd_event *end);

/* What can become of a buffer as a whole, as far as the first pass tells. */
enum buffer_fate runs_fate_of(struct filter_state *state, const struct digest *digest,
                              const struct thread_span *thread);

/* Changes the thread as the buffer's events would. False if these must be filtered one by one. */
bool runs_take_digest(struct filter_state *state, const struct digest *digest,
                      const uint64_t *methods);

#endif

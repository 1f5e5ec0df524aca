/*
 * The filter's work on the native heap. A block that stays keeps its fate: its free stays too, from
 * whichever thread or time, and so do the time of the peak and the trace of a next allocation.
 * That takes a reading of its own, since a free can come before its allocation in the file.
 */
#ifndef FILTER_NATIVE_H
#define FILTER_NATIVE_H

#include "filter/calls.h"
#include "trace/native_heap.h"

/* Of one process. All zero is empty. */
struct native_filter {
	struct native_heap native_heap;
	VEC(uint8_t) plan; /* two bits for each event */
	uint64_t peak_ns;
	/* In a later reading. */
	uint64_t events;
	struct map shown; /* the threads whose latest allocation is in the output */
};

/* Give it each event of the native heap, and then settle. The sieve must be set to the process. */
int native_filter_plan(struct native_filter *blocks, struct filter_state *state,
                       const struct mlpd_event *event, struct mlpd_error *error);
int native_filter_finish(struct native_filter *blocks, const struct filter_state *state,
                         struct mlpd_error *error);

void native_filter_rewind(struct native_filter *blocks);

/* Takes the same events again, and keeps what the plan says. */
void native_filter_on_event(struct native_filter *blocks, struct filter_state *state,
                            const struct mlpd_event *event);

void native_filter_free(struct native_filter *blocks);

#endif

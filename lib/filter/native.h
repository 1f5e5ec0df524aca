/*
 * Filters native heap events so that a kept block keeps its category. The output also needs the
 * block's free, from any thread or time, the time of the peak, and a sign of the thread's next
 * allocation. That takes an extra pass, since a free can precede its allocation in the file.
 */
#ifndef FILTER_NATIVE_H
#define FILTER_NATIVE_H

#include "filter/calls.h"
#include "trace/native_heap.h"

/* For one process. All zero is empty. */
struct native_filter {
	struct native_heap native_heap;
	VEC(uint8_t) plan; /* two bits for each event */
	uint64_t peak_ns;
	/* The state of an output pass. */
	uint64_t events;
	struct map shown; /* the threads whose latest allocation is in the output */
};

/* Call with each native heap event, then native_filter_finish. `state` must be at the process. */
int native_filter_plan(struct native_filter *blocks, struct filter_state *state,
                       const struct mlpd_event *event, struct mlpd_error *error);
int native_filter_finish(struct native_filter *blocks, const struct filter_state *state,
                         struct mlpd_error *error);

void native_filter_rewind(struct native_filter *blocks);

/* Call with the same events in an output pass. Keeps the events that the plan says to keep. */
void native_filter_on_event(struct native_filter *blocks, struct filter_state *state,
                            const struct mlpd_event *event);

void native_filter_free(struct native_filter *blocks);

#endif

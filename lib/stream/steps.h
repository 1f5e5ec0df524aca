/* Expands a batch's steps into events, for the writer and callers without MLPD_READ_STEPS. */
#ifndef STREAM_STEPS_H
#define STREAM_STEPS_H

#include "stream/framer.h"

/* All zero has nothing left. */
struct steps {
	const struct mlpd_event *next, *end; /* of the batch */
	const struct mlpd_step *step, *last; /* the remaining steps of the event before `next` */
	uint64_t time_ns;
	struct mlpd_event events[BATCH_EVENTS];
};

static inline void steps_begin(struct steps *steps, const struct mlpd_event *batch, size_t count)
{
	steps->next = batch;
	steps->end = count ? batch + count : batch;
	steps->step = steps->last = NULL;
}

/* Gives the next events of the batch, and returns how many: 0 at its end. */
size_t steps_next(struct steps *steps, const struct mlpd_event **events);

#endif

/* A run of events that can be read more than once: a file, or what a filter leaves of one. */
#ifndef TRACE_EVENT_SOURCE_H
#define TRACE_EVENT_SOURCE_H

#include "mlpd.h"

struct event_source {
	/* As mlpd_reader_next_batch, but the feed deals with damage itself: -1 is final. */
	int (*next)(struct event_source *source, const struct mlpd_event **events, size_t *count,
	            struct mlpd_error *error);
	int (*rewind)(struct event_source *source, struct mlpd_error *error);
};

/* The event that a step stands for, given the time of the one before. */
static inline struct mlpd_event event_from_step(uint64_t thread, uint64_t before_ns,
                                                const struct mlpd_step *step)
{
	return (struct mlpd_event){step->kind, .time_ns = before_ns + step->elapsed_ns, thread,
	                           .call.method = step->method};
}

/* Sets of event kinds are bit masks. */
#define KIND_BIT(kind) ((uint64_t)1 << (kind))

#endif

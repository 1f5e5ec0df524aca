/* A stream of events that can be read more than once: a file, or a filter over another source. */
#ifndef TRACE_EVENT_SOURCE_H
#define TRACE_EVENT_SOURCE_H

#include "mlpd.h"

struct event_source {
	/* As mlpd_reader_next_batch, but the source handles damage itself: -1 is final. */
	int (*next)(struct event_source *source, const struct mlpd_event **events, size_t *count,
	            struct mlpd_error *error);
	int (*rewind)(struct event_source *source, struct mlpd_error *error);
	/* As mlpd_reader_keep_encoded, but the source may decode them still. May be NULL. */
	int (*keep_encoded)(struct event_source *source, const uint64_t *offsets, size_t count,
	                    struct mlpd_error *error);
};

static inline int event_source_keep_encoded(struct event_source *source, const uint64_t *offsets,
                                            size_t count, struct mlpd_error *error)
{
	return source->keep_encoded ? source->keep_encoded(source, offsets, count, error) : 0;
}

/* Expands a step into an event. `before_ns` is the time of the previous call event. */
static inline struct mlpd_event event_from_step(uint64_t thread, uint64_t before_ns,
                                                const struct mlpd_step *step)
{
	return (struct mlpd_event){.kind = step->kind,
	                           .time_ns = before_ns + step->elapsed_ns,
	                           .thread = thread,
	                           .call.method = step->method};
}

/* Sets of event kinds are bit masks. */
#define KIND_BIT(kind) ((uint64_t)1 << (kind))

#endif

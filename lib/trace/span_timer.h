/* Measures the program's spans as they end, for a reader that cannot wait for the whole trace. */
#ifndef TRACE_SPAN_TIMER_H
#define TRACE_SPAN_TIMER_H

#include "base/map.h"
#include "runtime/annotations.h"

/* All zero is empty. */
struct span_timer {
	struct map begins, ends; /* 1 + the time, by span, until the other edge has come too */
	struct map tags;         /* by open span */
};

struct timed_span {
	uint64_t tag; /* 0 if no span is complete */
	uint64_t from_ns, to_ns;
};

/*
 * Takes a span's begin or end, in either order. A begin's `tag` is the client's, and 0 if it has no
 * interest in the span. False when memory runs out.
 */
bool span_timer_add(struct span_timer *timer, const struct annotation *edge, uint64_t tag,
                    struct timed_span *complete);

/* Call when no event is late. An end that still has no begin is a span's second end. */
void span_timer_settle(struct span_timer *timer);

void span_timer_free(struct span_timer *timer);

#endif

/* When each thread id of a process has events, as the filter's first pass finds. */
#ifndef FILTER_THREAD_SPANS_H
#define FILTER_THREAD_SPANS_H

#include "base/table.h"
#include "mlpd.h"

struct thread_span {
	uint64_t id;
	uint64_t first_ns, last_ns; /* of the events that the thread caused or that describe it */
	uint64_t own_ns;            /* of the latest event that it caused */
	bool goes_back; /* those are out of order, as when Mono 4.6 gives all calls one id */
};

/* All zero is empty. */
struct thread_spans {
	TABLE(struct thread_span) all;
};

/* False when memory runs out. */
bool thread_spans_add(struct thread_spans *spans, const struct mlpd_event *events, size_t count);

#endif

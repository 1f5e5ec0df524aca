/* An event source with the selected part of another source, whose events keep their meaning. */
#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include "filter/counters.h"
#include "filter/native.h"
#include "filter/selection.h"
#include "trace/gc_cycles.h"

/* What the first pass found out about a process, beyond its names. */
struct filter_plan {
	struct gc_cycles gc_cycles;
	struct counter_baseline baseline;
	struct native_filter blocks;
};

struct filter {
	struct event_source source;
	struct event_source *upstream;
	const struct selection *selection;
	struct trace_index index;
	VEC(struct filter_plan) plans;
	struct map thread_ids;     /* a set of all ids, until the patterns are matched */
	int64_t first_ns, last_ns; /* of all events, since their time zero */
	uint64_t naming_types;     /* kinds kept because selected events refer to them */
	struct filter_state state;
	/* The progress of the current pass. */
	const struct mlpd_event *next, *end;
	struct filter_state_steps steps; /* of the event before `next` */
	size_t headers_seen;
	struct filter_plan *plan; /* NULL between processes */
	bool needs_annotations;
	uint64_t threadless_samples; /* samples that a choice of threads has dropped */
};

/*
 * Reads `upstream`, and matches the selection's patterns. `upstream` may have steps; the filter's
 * output has none. Free the filter even if this call fails.
 */
int filter_open(struct filter *filter, struct event_source *upstream, struct selection *selection,
                struct mlpd_error *error);

void filter_free(struct filter *filter);

#endif

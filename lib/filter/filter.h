/* An event source with the selected part of another source, whose events keep their meaning. */
#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include "filter/counters.h"
#include "filter/native.h"
#include "filter/payload.h"
#include "filter/runs.h"
#include "filter/thread_spans.h"
#include "trace/gc_cycles.h"

/* What the first pass found out about a process, beyond its names. */
struct filter_plan {
	struct thread_spans threads;
	struct gc_cycles gc_cycles;
	struct counter_baseline baseline;
	struct native_filter blocks;
};

/* The most compact events that the filter's reader can take. Each includes those before it. */
enum filter_output {
	FILTER_PLAIN_EVENTS,
	FILTER_STEPS,   /* MLPD_HAS_STEPS */
	FILTER_PAYLOADS /* MLPD_HAS_PAYLOAD */
};

struct filter {
	struct event_source source;
	struct event_source *upstream;
	struct selection *selection;
	enum filter_output output;
	struct trace_index index;
	VEC(struct filter_plan) plans;
	VEC(struct window) windows; /* of each process */
	VEC(uint64_t) ends;    /* the last time of each process, if the windows depend on that */
	struct map thread_ids; /* a set of all ids, until the patterns are matched */
	int64_t first_ns, last_ns; /* of all events, since their time zero */
	uint64_t naming_types;     /* kinds kept because selected events refer to them */
	struct digests digests;
	VEC(uint64_t) encoded; /* the offsets of the buffers that need not be decoded again */
	struct filter_state state;
	/* The progress of the current pass. */
	const struct mlpd_event *next, *end;
	struct step_run steps; /* of the event before `next` */
	size_t run; /* how many events before `next` are kept as they are, and not yet given */
	struct payload_reader payload;
	size_t headers_seen;
	struct filter_plan *plan; /* NULL between processes */
	bool needs_annotations;
	uint64_t threadless_samples; /* samples that a choice of threads has dropped */
};

/* `upstream` may have steps. The filter must be planned before it is read. */
void filter_create(struct filter *filter, struct event_source *upstream,
                   struct selection *selection, enum filter_output output);

/* Reads the upstream, matches the selection's patterns, and rewinds. */
int filter_plan(struct filter *filter, struct mlpd_error *error);

/* The same in parts, for a caller that reads the upstream itself, and then rewinds the filter. */
int filter_plan_batch(struct filter *filter, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error);
int filter_end_plan(struct filter *filter, struct mlpd_error *error);

void filter_free(struct filter *filter);

#endif

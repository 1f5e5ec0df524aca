/*
 * The running values of counters. Readings are changes that add up in time order, and a few come
 * late in the file. A first pass keeps just those, so that a second can add up as it streams.
 */
#ifndef TRACE_COUNTERS_H
#define TRACE_COUNTERS_H

#include "base/intern.h"
#include "base/table.h"
#include "mlpd.h"

/* A reading that follows one of a later time. */
struct straggler {
	uint64_t time_ns, change;
	uint64_t sum; /* the counter's value with it */
	size_t order; /* in the file */
};

struct counter {
	struct mlpd_counter info; /* with no name until it is described */
	uint64_t noted_ns;
	VEC(struct straggler) stragglers; /* by time, once settled */
	VEC(size_t) by_order;             /* indexes into stragglers, once settled */
	/* How far counters_run has come. */
	uint64_t run_ns, sum;
	size_t added, met;
};

/* All zero is empty. */
struct counters {
	TABLE(struct counter) all; /* by index */
	struct intern text;
};

/* Takes descriptions and readings. False when memory runs out. */
bool counters_note(struct counters *counters, const struct mlpd_event *event);

/* Call once all is noted, and before each run. Without it, values add up in file order. */
bool counters_finish(struct counters *counters);

/* NULL for an index that has not been noted. */
struct counter *counters_find(const struct counters *counters, uint64_t index);

/* Whether the reading is a change, not a value. */
bool counter_adds_up(const struct counter *counter, const struct mlpd_counter_value *reading);

/* Turns a copy of each reading, in file order, into the counter's value at that time. */
void counter_run(struct counter *counter, uint32_t pointer_size, uint64_t time_ns,
                 struct mlpd_counter_value *reading);

void counters_free(struct counters *counters);

#endif

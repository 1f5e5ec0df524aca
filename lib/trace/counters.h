/*
 * The running values of counters. Readings are changes that add up in time order, and a few come
 * late in the file. A first pass keeps just those, so that a second can add up as it streams.
 */
#ifndef TRACE_COUNTERS_H
#define TRACE_COUNTERS_H

#include "base/intern.h"
#include "base/table.h"
#include "mlpd.h"

/* A reading that is stored after a reading with a later time. */
struct late_reading {
	uint64_t time_ns, change;
	uint64_t sum; /* the counter's value after this change */
	size_t order; /* in the file */
};

struct counter {
	struct mlpd_counter info; /* the name is NULL until the description comes */
	uint64_t latest_ns;
	VEC(struct late_reading) late_readings; /* by time, after counters_finish */
	VEC(size_t) by_order;                   /* indexes into late_readings, in file order */
	/* The progress of counter_run. */
	uint64_t run_ns, sum;
	size_t late_added, late_seen;
};

/* All zero is empty. */
struct counters {
	TABLE(struct counter) all; /* by index */
	struct intern text;
};

/* Adds an event of counter descriptions or readings. False when memory runs out. */
bool counters_add(struct counters *counters, const struct mlpd_event *event);

/* Call after the first pass and before each later pass, or values add up in file order. */
bool counters_finish(struct counters *counters);

/* NULL for an index that counters_add has not seen. */
struct counter *counters_find(const struct counters *counters, uint64_t index);

/* Whether the reading is a change, not a value. */
bool counter_adds_up(const struct counter *counter, const struct mlpd_counter_value *reading);

/* Turns a copy of each reading, in file order, into the counter's value at that time. */
void counter_run(struct counter *counter, uint32_t pointer_size, uint64_t time_ns,
                 struct mlpd_counter_value *reading);

void counters_free(struct counters *counters);

#endif

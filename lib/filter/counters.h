/* Folds the counter readings before a window into the first event of readings inside it. */
#ifndef FILTER_COUNTERS_H
#define FILTER_COUNTERS_H

#include "trace/counters.h"

struct baseline_value {
	struct mlpd_counter_value latest;
	uint64_t latest_ns;
	uint64_t sum;
};

/* For one process. All zero is empty. */
struct counter_baseline {
	TABLE(struct baseline_value) all; /* by index */
	struct intern text;
	uint64_t count;           /* of the events so far in this pass */
	uint64_t first_in_window; /* that count at the earliest event from the window's start on */
	uint64_t first_in_window_ns;
};

/* Call in the first pass with every event of counter values. False when memory runs out. */
bool counter_baseline_add(struct counter_baseline *baseline, const struct mlpd_event *event,
                          uint64_t from_ns);

/* Fills `items` with one reading for each of `baseline->all`, which stands for all so far. */
void counter_baseline_get(const struct counter_baseline *baseline, const struct counters *counters,
                          struct mlpd_counter_value *items);

/*
 * Call in a later pass, after setting `count` to 0, with copies of the same events. Adds the
 * baseline to the first event in the window. False when memory runs out.
 */
bool counter_baseline_apply(struct counter_baseline *baseline, const struct counters *counters,
                            struct mlpd_event *event, struct arena *arena);

void counter_baseline_free(struct counter_baseline *baseline);

#endif

/* Folds the counter readings before a window into the first one inside it. */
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
	uint64_t first_in_window,
		first_in_window_ns; /* the earliest event not before the window, counted from 1 */
	uint64_t count;
};

/* The first pass: takes every event of counter values. False when memory runs out. */
bool counter_baseline_add(struct counter_baseline *baseline, const struct mlpd_event *event,
                          uint64_t from_ns);

/*
 * A later pass, which starts with `count` set to 0: takes copies of the same events, and changes
 * the one that inherits. False when memory runs out.
 */
bool counter_baseline_apply(struct counter_baseline *baseline, const struct counters *counters,
                            struct mlpd_event *event, struct arena *arena);

void counter_baseline_free(struct counter_baseline *baseline);

#endif

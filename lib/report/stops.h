/* Finds the times for which the collector stopped the world. */
#ifndef REPORT_STOPS_H
#define REPORT_STOPS_H

#include "report/tally.h"

struct stop {
	uint64_t start_ns, end_ns;
	uint64_t first_ns; /* where a window must begin to hold all of it */
};

/* For one process. All zero is empty. */
struct stops {
	struct pauses pauses;
	struct tally open; /* by thread: whether it is stopping the world, and since when */
};

/* Takes each phase of a collection. True if that ends a stop. */
bool stops_step(struct stops *stops, struct report *report, const struct mlpd_event *event,
                struct stop *stop);

void stops_free(struct stops *stops);

#endif

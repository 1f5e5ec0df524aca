/*
 * Finds the class of each exception. A throw gives only an address, so its class is that of the
 * object that was last allocated or moved there. Memory does not grow with the number of events.
 */
#ifndef REPORT_THROWN_H
#define REPORT_THROWN_H

#include "report/tally.h"
#include "trace/external_sort.h"

/* All zero is empty. */
struct thrown {
	uint64_t *addresses;  /* a Bloom filter of all that were thrown */
	struct sorter sorter; /* this process's throws, and what came to those addresses */
	bool has_moves;
	struct tally classes;
	uint64_t unknown; /* throws whose class the trace does not tell */
};

/* Takes each throw of a first reading. */
void thrown_preview(struct thrown *thrown, struct report *report, const struct mlpd_event *event);

/* Takes each allocation, batch of moves and throw of the second. */
void thrown_take(struct thrown *thrown, struct report *report, const struct mlpd_event *event);

/* After the last event of a process: adds its throws to `classes` and `unknown`. */
void thrown_settle(struct thrown *thrown, struct report *report);

void thrown_free(struct thrown *thrown);

#endif

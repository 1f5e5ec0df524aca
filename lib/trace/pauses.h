/*
 * Groups the collector's events into pauses, so that a pause can be kept or dropped whole. A first
 * pass finds the snapshots, whose roots can come before them.
 */
#ifndef TRACE_PAUSES_H
#define TRACE_PAUSES_H

#include "base/table.h"
#include "trace/kind_set.h"

#define PAUSES_KINDS \
	(KIND_BIT(MLPD_GC_PHASE) | KIND_BIT(MLPD_GC_MOVES) | \
	 KIND_RANGE(MLPD_HEAP_START, MLPD_ROOTS))

struct pause {
	uint64_t time_ns; /* of its snapshot if it has one, else of its first event */
	bool has_snapshot;
	uint64_t number;
	int opener, closer; /* the steps that begin and end it; no closer once it is over */
};

/* For one process. All zero is empty. */
struct pauses {
	TABLE(struct pause) latest; /* by thread */
	uint64_t count;
	struct map snapshots; /* 1 + the time, by the number of the pause */
};

/* Takes each event of PAUSES_KINDS, and tells its pause. False when memory runs out. */
bool pauses_step(struct pauses *pauses, const struct mlpd_event *event, struct pause *pause);

/* Starts another pass. */
void pauses_rewind(struct pauses *pauses);

void pauses_free(struct pauses *pauses);

#endif

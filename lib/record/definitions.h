/*
 * The events of a recording that later events depend on, and that still hold: names, threads, root
 * ranges and open spans. Each replaces an older definition of the same thing, so the set does not
 * grow with the length of the recording.
 */
#ifndef RECORD_DEFINITIONS_H
#define RECORD_DEFINITIONS_H

#include "base/table.h"
#include "mlpd.h"

struct definition {
	struct mlpd_event event; /* with its own copy of the strings */
	uint64_t key;
	uint64_t order; /* of arrival */
	uint64_t span;  /* a span's parent, or the span that a thread works for */
	/* Events come out of order, so an ended definition stays for a while, with the end's time.
	 */
	bool has_ended;
};

/* All zero is empty. */
struct definitions {
	TABLE(struct definition) all; /* by key */
	uint64_t arrivals;
	size_t pruned_count; /* of `all` after the last pruning */
};

/* Takes any event. False when memory runs out. */
bool definitions_add(struct definitions *definitions, const struct mlpd_event *event);

/* Forgets what has ended, if that is much. Call when no event is late. False without memory. */
bool definitions_prune(struct definitions *definitions);

/* Writes all that still holds, with times before `from_ns`. */
int definitions_write(const struct definitions *definitions, struct mlpd_writer *writer,
                      uint64_t from_ns, struct mlpd_error *error);

void definitions_free(struct definitions *definitions);

#endif

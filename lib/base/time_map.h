/* What each id stood for over time. Facts may arrive in any order. All zero is empty. */
#ifndef BASE_TIME_MAP_H
#define BASE_TIME_MAP_H

#include "base/table.h"

struct fact {
	uint64_t time_ns, value;
	size_t order; /* of arrival, which settles equal times */
};

struct facts {
	VEC(struct fact) all;
	bool unsorted;
};

struct history {
	TABLE(struct facts) lists; /* by id */
	bool varies; /* some id has had two values, so the time of a question matters */
};

/* False when memory runs out. */
bool history_add(struct history *history, uint64_t id, uint64_t time_ns, uint64_t value);

/* All facts of an id in time order, valid until the next history_add; NULL if there are none. */
const struct facts *history_of(struct history *history, uint64_t id);

/* The latest fact at or before that time, else the earliest; NULL if there are none. */
const struct fact *history_at(struct history *history, uint64_t id, uint64_t time_ns);

/* Narrows the times to those for which history_at gives the same fact as for `time_ns`. */
void history_span(struct history *history, uint64_t id, uint64_t time_ns, uint64_t *first_ns,
                  uint64_t *last_ns);

void history_free(struct history *history);

#endif

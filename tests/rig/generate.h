/* Makes up the trace of a sound program, with every kind of event that a data version has. */
#ifndef RIG_GENERATE_H
#define RIG_GENERATE_H

#include "tests/unit/traces.h"

/* A step takes this long, and its events lie inside it. The first is at time zero. */
#define STEP_NS 1000000

/* They are called Main, Worker and Finalizer. */
#define THREAD_COUNT 3

struct recipe {
	uint32_t version;
	uint64_t seed;
	size_t steps;       /* the first 16 do one thing each; later ones choose at random */
	uint64_t flags;     /* of the writer */
	const char *suffix; /* of every name; may be NULL */
};

struct bytes generate(struct recipe recipe);

#endif

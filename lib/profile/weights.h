/* What a stack can be weighed by: the choices of --of. */
#ifndef PROFILE_WEIGHTS_H
#define PROFILE_WEIGHTS_H

#include <stdbool.h>

#include "trace/event_source.h"

/* What is gathered: for each stack a count of events, and an amount. In order of preference. */
enum measure {
	MEASURE_SAMPLES, /* ns, if they were taken on the wall clock */
	MEASURE_CALLS,   /* self time in ns */
	MEASURE_ALLOCS,  /* bytes */
	MEASURE_THROWS,
	MEASURE_LOCKS,  /* ns spent waiting */
	MEASURE_LIVE,   /* bytes of the objects in a snapshot */
	MEASURE_NATIVE, /* bytes of the native heap; these four are in the order of enum
	                   block_category */
	MEASURE_LEAKED,
	MEASURE_PEAK,
	MEASURE_TEMPORARY,
	MEASURE_NONE
};

struct measure_info {
	uint64_t kinds;        /* of the events that it needs */
	const char *events;    /* those, in words */
	const char *recording; /* the commands that record them */
	bool has_classes;      /* as the last frame of each stack */
};

struct weight {
	const char *name, *alias;
	enum measure measure;
	bool counts; /* else it is the measure's amount */
	const char *unit;
};

extern const struct measure_info measures[MEASURE_NONE];

/* Ends with a NULL name. The first weight of each measure is its usual one. */
extern const struct weight weights[];

static inline bool measure_is_native(enum measure measure)
{
	return measure >= MEASURE_NATIVE;
}

/* By name or alias, in any letter case; NULL if there is none. */
const struct weight *weights_find(const char *name);

/* Whether those kinds of event are all that the measure needs. */
bool weights_allow(uint64_t kinds, enum measure measure);

/* The first weight that those kinds of event allow; NULL if there is none. */
const struct weight *weights_first(uint64_t kinds);

#endif

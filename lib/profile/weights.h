/* The weights that a profile's stacks can have: the choices of --of. */
#ifndef PROFILE_WEIGHTS_H
#define PROFILE_WEIGHTS_H

#include <stdbool.h>

#include "trace/event_source.h"

/* A measure gives each stack a count of events and an amount. The native measures stay last. */
enum measure {
	MEASURE_SAMPLES, /* ns, if the trace says what time a sample stands for */
	MEASURE_CALLS,   /* self time in ns */
	MEASURE_ALLOCS,  /* bytes */
	MEASURE_THROWS,
	MEASURE_LOCKS,  /* ns spent waiting */
	MEASURE_LIVE,   /* bytes of the objects in a snapshot */
	MEASURE_NATIVE, /* bytes of the native heap, here and below */
	MEASURE_LEAKED,
	MEASURE_PEAK,
	MEASURE_TEMPORARY,
	MEASURE_NONE
};

struct measure_info {
	uint64_t kinds;        /* the kinds of event that the measure needs */
	const char *events;    /* those kinds, in words */
	const char *recording; /* the commands that record them */
	bool has_classes;      /* as the last frame of each stack */
};

struct weight {
	const char *name, *alias;
	enum measure measure;
	bool counts;   /* the weight is the measure's count, not its amount */
	bool of_waits; /* only the samples of threads that were not running count */
	const char *unit;
};

extern const struct measure_info measures[MEASURE_NONE];

/* Ends with a NULL name. The first weight of each measure is its default. */
extern const struct weight weights[];

static inline bool measure_is_native(enum measure measure)
{
	return measure >= MEASURE_NATIVE;
}

/* By name or alias, in any letter case; NULL if there is none. */
const struct weight *weights_find(const char *name);

/* Whether `kinds` has every kind of event that the measure needs. */
bool weights_allow(uint64_t kinds, enum measure measure);

/* The first weight that `kinds` allows; NULL if there is none. */
const struct weight *weights_first(uint64_t kinds);

#endif

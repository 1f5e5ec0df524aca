/* A metric is a figure of a trace that a limit can be set on. */
#ifndef TRACE_METRIC_H
#define TRACE_METRIC_H

#include <stdbool.h>

enum metric_unit {
	METRIC_COUNT,
	METRIC_BYTES,
	METRIC_NS
};

struct metric {
	const char *name;
	enum metric_unit unit;
	const char *part;  /* what may follow the name and a colon, such as "CLASS"; or NULL */
	const char *words; /* the description for --list-metrics */
	const void *data;  /* for the tool's use */
};

#endif

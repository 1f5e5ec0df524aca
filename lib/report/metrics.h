/* The figures of a report that --fail-above and --diff look at. A new one is a row in metrics.c. */
#ifndef REPORT_METRICS_H
#define REPORT_METRICS_H

#include "report/section.h"
#include "runtime/name_match.h"
#include "trace/metric.h"

/* What a metric's `data` points to: where it is in the document. */
struct metric_place {
	const struct section *section;
	const char *key;
	const char *table, *column; /* a list that splits it up by "name", or NULL */
	const char *lack;           /* what it means if the figure is null */
};

/* Ends with a NULL name. */
extern const struct metric report_metrics[];

static inline const struct metric_place *metric_place(const struct metric *metric)
{
	return metric->data;
}

/* Whether any metric is of that section. */
bool metrics_use(const struct section *section);

/* The figures of the metric's section, or else NULL and why the document does not have it. */
const json_t *metric_figures(const struct metric *metric, const json_t *root, struct out *why);

/*
 * The metric's figure for the classes that match the pattern, or false and why there is none. The
 * pattern must match in the table or among `known`, unless that is NULL.
 */
bool metric_of_class(const struct metric *metric, const json_t *figures, const char *pattern,
                     const struct report *known, uint64_t *value, struct out *why);

#endif

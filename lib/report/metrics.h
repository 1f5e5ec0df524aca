/* The figures of a report that --fail-above and --diff use. A new metric is a row in metrics.c. */
#ifndef REPORT_METRICS_H
#define REPORT_METRICS_H

#include "report/section.h"
#include "runtime/name_match.h"
#include "trace/metric.h"

/* Where a metric is in the document. A metric's `data` points to this struct. */
struct metric_place {
	const struct section *section;
	const char *key;
	const char *table, *column; /* a list that splits the metric by "name", or NULL */
	const char *lack;           /* the message for a figure that is null */
};

/* Ends with a NULL name. */
extern const struct metric report_metrics[];

static inline const struct metric_place *metric_place(const struct metric *metric)
{
	return metric->data;
}

/* Whether any metric comes from that section. */
bool metrics_use(const struct section *section);

/* The figures of the metric's section, or NULL with the reason in `why`. */
const json_t *metric_figures(const struct metric *metric, const json_t *root, struct out *why);

/*
 * Sums the metric over the classes that match the pattern, or returns false with the reason in
 * `why`. Unless `known` is NULL, the pattern must match in the table or among its classes.
 */
bool metric_of_class(const struct metric *metric, const json_t *figures, const char *pattern,
                     const struct report *known, uint64_t *value, struct out *why);

#endif

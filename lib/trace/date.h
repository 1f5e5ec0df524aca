/* The dates of the times in a trace. See "Time zero" in mlpd(5). */
#ifndef TRACE_DATE_H
#define TRACE_DATE_H

#include <stdbool.h>

#include "base/compiler.h"
#include "base/units.h"
#include "mlpd.h"

/* The start of the year 2200. Sums and differences of dates up to this one fit their type. */
#define DATE_MAX_SECONDS 7258118400

static inline bool date_is_known(const struct mlpd_header *header)
{
	return header->start_ms && header->start_ms / 1000 < DATE_MAX_SECONDS;
}

/* The Unix time in nanoseconds of a time on the trace's clock, from 0 to the latest date. */
static inline int64_t date_of(const struct mlpd_header *header, uint64_t time_ns)
{
	uint64_t origin_ns = header->start_ns ? header->start_ns : header->zero_ns;
	int64_t date_ns = (int64_t)(header->start_ms * NS_PER_MS + time_ns - origin_ns);

	return MAX(MIN(date_ns, DATE_MAX_SECONDS * NS_PER_SECOND), 0);
}

#endif

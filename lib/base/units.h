/* Units of time, which is kept in nanoseconds everywhere, and percentages. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdint.h>

#define NS_PER_US 1000U
#define NS_PER_MS 1000000U
#define NS_PER_SECOND 1000000000U

static inline double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

#endif

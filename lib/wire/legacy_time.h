/*
 * Converts between times and stamps. Up to version 12, samples and counter values have a stamp in
 * place of a time, and a sample's stamp can be on any of three clocks.
 */
#ifndef WIRE_LEGACY_TIME_H
#define WIRE_LEGACY_TIME_H

#include "wire/dialect.h"

struct legacy_time {
	uint64_t zero_ns;
	uint64_t sample_shift_ns; /* added to a sample's stamp */
	bool shift_known;
};

static inline bool legacy_time_applies(const struct dialect *dialect, uint32_t kind)
{
	return (kind == MLPD_SAMPLE || kind == MLPD_COUNTER_VALUES) &&
	       !dialect_has(dialect, HAS_ALL_TIMES);
}

/* Sets the time from the stamp. Keeps the stamp only if legacy_time_encode cannot restore it. */
void legacy_time_decode(struct legacy_time *state, const struct dialect *dialect,
                        struct mlpd_event *event);

/* Sets the stamp from the time, unless the event has MLPD_HAS_STAMP. */
void legacy_time_encode(uint64_t zero_ns, struct mlpd_event *event);

#endif

/*
 * Up to version 12, samples and counter values have a stamp in place of a time, and three kinds of
 * sample stamp share the field. These turn stamps into times and back.
 */
#ifndef WIRE_LEGACY_TIME_H
#define WIRE_LEGACY_TIME_H

#include "wire/dialect.h"

struct stamps {
	uint64_t zero_ns;
	uint64_t sample_shift_ns; /* added to a sample's stamp */
	bool shift_known;
};

static inline bool stamps_apply(const struct dialect *dialect, uint32_t kind)
{
	return (kind == MLPD_SAMPLE || kind == MLPD_COUNTER_VALUES) &&
	       !dialect_has(dialect, HAS_ALL_TIMES);
}

/* Sets the time from the stamp, which stays only where stamps_from_time could not restore it. */
void stamps_to_time(struct stamps *stamps, const struct dialect *dialect, struct mlpd_event *event);

/* Sets the stamp from the time, unless the event has MLPD_HAS_STAMP. */
void stamps_from_time(uint64_t zero_ns, struct mlpd_event *event);

#endif

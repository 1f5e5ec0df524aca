/* Converts between times and the stamps of data versions up to 12. */
#include "wire/legacy_time.h"

#include "base/units.h"

#define HOUR_NS (3600 * (uint64_t)NS_PER_SECOND)

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a - b < b - a ? a - b : b - a;
}

/* Guesses the clock of the file's stamps from the origin that the first stamp is nearest to. */
static uint64_t sample_shift(uint64_t zero_ns, const struct dialect *dialect, uint64_t stamp)
{
	uint64_t from_zero = distance(stamp, zero_ns);

	/* Before Mono 3.0.11 the start was multiplied by 10,000. Only differences mean anything. */
	if (dialect_has(dialect, HAS_SCALED_STAMPS) && from_zero > HOUR_NS &&
	    distance(stamp, zero_ns * 10000) < from_zero &&
	    distance(stamp, zero_ns * 10000) < distance(stamp, 0))
		return zero_ns - stamp;
	/* Samples taken by Linux perf count from the start. */
	if (from_zero > NS_PER_SECOND && distance(stamp, 0) < from_zero)
		return zero_ns;
	return 0;
}

void legacy_time_decode(struct legacy_time *state, const struct dialect *dialect,
                        struct mlpd_event *event)
{
	uint64_t *stamp;
	bool needed;

	if (event->kind == MLPD_SAMPLE) {
		stamp = &event->sample.stamp;
		if (!state->shift_known)
			state->sample_shift_ns = sample_shift(state->zero_ns, dialect, *stamp);
		state->shift_known = true;
		event->time_ns = *stamp + state->sample_shift_ns;
		needed = state->sample_shift_ns;
	} else {
		stamp = &event->counter_values.stamp;
		needed = *stamp > INT64_MAX / NS_PER_MS;
		if (!needed)
			event->time_ns = state->zero_ns + *stamp * NS_PER_MS;
	}
	if (needed)
		event->flags |= MLPD_HAS_STAMP;
	else
		*stamp = 0;
}

void legacy_time_encode(uint64_t zero_ns, struct mlpd_event *event)
{
	int64_t elapsed = (int64_t)(event->time_ns - zero_ns);

	if (event->flags & MLPD_HAS_STAMP)
		return;
	if (event->kind == MLPD_SAMPLE)
		event->sample.stamp = event->time_ns;
	else
		event->counter_values.stamp = elapsed < 0 ? 0 : (uint64_t)elapsed / NS_PER_MS;
}

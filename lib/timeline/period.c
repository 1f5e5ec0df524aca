/* Estimates the real sampling period, which may be longer than the header says. */
#include "timeline/period.h"

#include "base/compiler.h"
#include "base/units.h"

/* The period of the Mono versions whose header has no options. */
#define USUAL_PERIOD_NS NS_PER_MS

#define LEAST_PERIOD_NS NS_PER_US

/* A clock of process time moves only at the kernel's tick, which comes at least this often. */
#define LONGEST_TICK_NS (10 * (uint64_t)NS_PER_MS)

/* The most samples that a sampler is taken to fire at once, to catch up after such a tick. */
#define LONGEST_BURST 16

static uint64_t estimate(const struct log_histogram *gaps, struct sampling asked)
{
	uint64_t expected_ns = asked.period_ns ? asked.period_ns : USUAL_PERIOD_NS;

	if (sampling_each_ns(&asked) || asked.period_ns >= LONGEST_TICK_NS)
		return asked.period_ns;

	/* Gaps within bursts can be the majority, and say nothing about the period. */
	bool has_ticks = log_histogram_count(gaps, expected_ns / 2) * LONGEST_BURST >=
	                 log_histogram_count(gaps, 0);
	uint64_t least_ns = has_ticks ? expected_ns / 2 : 0;
	uint64_t median_ns =
		log_histogram_at(gaps, least_ns, (log_histogram_count(gaps, least_ns) - 1) / 2);
	if (!median_ns || median_ns < asked.period_ns)
		return expected_ns;
	return asked.period_ns && median_ns > LONGEST_TICK_NS ? LONGEST_TICK_NS : median_ns;
}

struct period period_from_gaps(const struct log_histogram *gaps, struct sampling asked)
{
	uint64_t estimated_ns = estimate(gaps, asked), ns = MAX(estimated_ns, LEAST_PERIOD_NS);

	/* Beside CPU samples, those of waiting come at a rate of their own. */
	uint64_t slowest_ns = MAX(ns, asked.wall ? 0 : asked.wait_period_ns);

	/* One lost tick makes a gap of two periods; allow for an estimate that is slightly low. */
	return (struct period){
		ns, 2 * slowest_ns + (ns == asked.period_ns ? 0 : ns >> LOG_HISTOGRAM_STEP_BITS)};
}

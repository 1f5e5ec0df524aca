#include "trace/timeline_period.h"

#include "base/compiler.h"

/* Of the Monos whose header tells nothing. */
#define USUAL_PERIOD_NS 1000000U

#define LEAST_PERIOD_NS 1000U

/* A clock of process time moves only at the kernel's tick, which comes at least this often. */
#define LONGEST_TICK_NS 10000000U

/* The most samples that a sampler is taken to fire at once, to catch up after such a tick. */
#define LONGEST_BURST 16

void gaps_note(struct gaps *gaps, uint64_t gap_ns)
{
	if (!gap_ns)
		return;

	unsigned zeros = (unsigned)__builtin_clzll(gap_ns);
	uint64_t step = gap_ns << zeros << 1 >> (64 - GAP_STEP_BITS);
	struct gap_class *class = &gaps->classes[(63 - zeros) << GAP_STEP_BITS | step];
	class->count++;
	class->sum_ns += gap_ns;
}

static uint64_t mean(const struct gap_class *class)
{
	return class->count ? class->sum_ns / class->count : 0;
}

static uint64_t count_from(const struct gaps *gaps, uint64_t least_ns)
{
	uint64_t count = 0;

	for (size_t i = 0; i < COUNT_OF(gaps->classes); i++)
		if (mean(&gaps->classes[i]) >= least_ns)
			count += gaps->classes[i].count;
	return count;
}

/* 0 if no gap is that long. */
static uint64_t median_from(const struct gaps *gaps, uint64_t least_ns)
{
	uint64_t count = count_from(gaps, least_ns), seen = 0;

	for (size_t i = 0; count && i < COUNT_OF(gaps->classes); i++) {
		if (mean(&gaps->classes[i]) >= least_ns)
			seen += gaps->classes[i].count;
		if (2 * seen >= count)
			return mean(&gaps->classes[i]);
	}
	return 0;
}

static uint64_t estimate(const struct gaps *gaps, struct sampling asked)
{
	uint64_t expected_ns = asked.period_ns ? asked.period_ns : USUAL_PERIOD_NS;

	if (sampling_each_ns(&asked) || asked.period_ns >= LONGEST_TICK_NS)
		return asked.period_ns;

	/* The gaps within bursts can be most of all gaps, and tell nothing. */
	bool has_ticks = count_from(gaps, expected_ns / 2) * LONGEST_BURST >= count_from(gaps, 0);
	uint64_t median_ns = median_from(gaps, has_ticks ? expected_ns / 2 : 0);
	if (!median_ns || median_ns < asked.period_ns)
		return expected_ns;
	return asked.period_ns && median_ns > LONGEST_TICK_NS ? LONGEST_TICK_NS : median_ns;
}

struct period gaps_period(const struct gaps *gaps, struct sampling asked)
{
	uint64_t ns = estimate(gaps, asked);

	ns = ns < LEAST_PERIOD_NS ? LEAST_PERIOD_NS : ns;
	/* One lost tick makes a gap of two periods, which a low estimate must not put over. */
	return (struct period){ns, 2 * ns + (ns == asked.period_ns ? 0 : ns >> GAP_STEP_BITS)};
}

/* Builds the header of a converted trace, and measures the sampling rate that old headers omit. */
#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "convert/plan.h"

/* Closer samples belong to one tick: Mono can signal a thread twice, and some have no thread. */
#define SAME_TICK_NS 200000U

/* Fewer gaps than this are too few to measure a rate. */
#define MIN_GAPS 8

bool plan_sample_rate(struct rate_plan *rate, const struct mlpd_event *sample)
{
	uint64_t thread = thread_of(sample), last_ns = map_get(&rate->last_ns, thread);
	uint64_t gap_ns = sample->time_ns - last_ns;
	bool timed =
		last_ns && gap_ns <= NS_PER_SECOND && sample->sample.kind <= MLPD_SAMPLE_CYCLES;

	if (timed && gap_ns < SAME_TICK_NS) {
		rate->within_ticks_ns += gap_ns;
	} else if (timed) {
		rate->between_ticks_ns += gap_ns;
		log_histogram_add(&rate->gaps, gap_ns);
	}
	return !sample->time_ns || map_set(&rate->last_ns, thread, sample->time_ns);
}

/* The rate from the median gap, to two digits; 0 if it cannot be measured. */
static uint64_t measure_hz(const struct rate_plan *rate)
{
	uint64_t count = log_histogram_count(&rate->gaps, 0), scale = 1;
	uint64_t gap_ns = log_histogram_at(&rate->gaps, 0, count / 2);

	/* The second condition catches a rate so high that its ticks run together. */
	if (count < MIN_GAPS || rate->within_ticks_ns > rate->between_ticks_ns)
		return 0;

	uint64_t hz = (NS_PER_SECOND + gap_ns / 2) / gap_ns;
	while (hz / scale >= 100)
		scale *= 10;
	return (hz + scale / 2) / scale * scale;
}

static void invent_args(struct conversion *run)
{
	uint64_t hz = measure_hz(&run->plan->rate);

	if (!hz)
		return;
	run->report->measured_hz = hz;
	snprintf(run->args, sizeof(run->args), "log:sample=%" PRIu64, hz);
	run->header.args = run->args;
}

static void fill_header(struct conversion *run, const struct mlpd_header *from)
{
	struct mlpd_header *to = &run->header;

	mlpd_header_init(to, run->plan->to.data_version, NULL);
	to->pointer_size = from->pointer_size;
	to->timer_overhead_ns = from->timer_overhead_ns;
	to->flags = from->flags;
	to->pid = from->pid;
	to->port = from->port;
	to->zero_ns = from->zero_ns;

	/* The wall clock is tied to start_ns if the header has it, and else to time zero. */
	uint64_t anchor_ns = dialect_header_has_start_ns(from) ? from->start_ns : from->zero_ns;
	to->start_ms = from->start_ms;
	if (dialect_header_has_start_ns(to))
		to->start_ns = anchor_ns;
	else if (from->start_ms && anchor_ns)
		to->start_ms += (uint64_t)((int64_t)(from->zero_ns - anchor_ns) / NS_PER_MS);

	if (!dialect_header_has_strings(to)) {
		to->sysid = from->sysid;
		run->report->lost[LOSS_ARGS] += *from->args || *from->arch || *from->os;
	} else if (!dialect_header_has_strings(from)) {
		invent_args(run);
	} else {
		to->args = from->args;
		to->arch = from->arch;
		to->os = from->os;
	}
}

void convert_header(struct conversion *run, const struct mlpd_event *event)
{
	struct mlpd_event header = *event;

	if (run->plan->same) {
		run->report->kept_variant |= run->plan->from.features != run->plan->to.features;
	} else {
		fill_header(run, event->header);
		header.header = &run->header;
	}
	convert_check(run, vec_push(&run->batch->events, header));
}

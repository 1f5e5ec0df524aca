/*
 * Repairs the clock of Mono on Windows, which multiplies the performance counter by 10^9 in 64
 * signed bits before it divides by the counter's frequency. Read as signed, such a time rises to
 * half a period, wraps to minus half a period, and rises through zero again. See mlpd(5).
 */
#ifndef TRACE_WINDOWS_CLOCK_H
#define TRACE_WINDOWS_CLOCK_H

#include "base/vec.h"
#include "trace/event_source.h"

/* The clock of one process. Times are raw, as in the trace. */
struct process_clock {
	bool possible;  /* the header allows for such a clock */
	bool near_zero; /* the clock may cross zero, where unsigned times lose their order */
	bool punctual;  /* no buffer reaches the file much later than its events */
	int64_t zero_ns, lowest_ns, highest_ns, previous_ns;
	uint64_t gaps, round_gaps; /* between events: all gaps, and those of whole 10 MHz ticks */
	bool wraps;
	/* How to repair the times. */
	int64_t period_ns; /* 0 unless the clock wraps */
	bool estimated;    /* the period is not that of a known frequency */
	bool shifts;       /* add a constant to all times, to move them away from zero */
};

struct windows_clock_source {
	struct event_source source;
	struct event_source *upstream;
	bool may_rewind, scanned;
	VEC(struct process_clock) clocks; /* by process */
	/* The progress of the current pass. */
	size_t processes;
	uint64_t position; /* in events */
	int64_t latest_ns; /* unwrapped */
	struct mlpd_header header;
	VEC(struct mlpd_event) events;
};

/*
 * Wraps `upstream` so that times are true relative to time zero, and ordered as unsigned numbers.
 * Other clocks pass untouched. At the first sign of an overflow, all of `upstream` is scanned once
 * more if `may_rewind` is set; otherwise the period comes from the events so far.
 */
void windows_clock_source_open(struct windows_clock_source *self, struct event_source *upstream,
                               bool may_rewind);

/* Whether a process has wrapped at a period that had to be estimated. */
bool windows_clock_source_estimates(const struct windows_clock_source *self);

void windows_clock_source_free(struct windows_clock_source *self);

#endif

/* What the parts of the latency section share. */
#ifndef REPORT_LATENCY_H
#define REPORT_LATENCY_H

#include "report/section.h"

struct time_range {
	uint64_t from_ns, to_ns;
};

struct time_ranges {
	VEC(struct time_range) all;
};

struct busy_sample {
	uint64_t time_ns;
	uint64_t ns; /* that the sample stands for */
};

/* What happened in one slow span. All zero is empty. */
struct breakdown {
	struct time_ranges lock_waits;
	VEC(struct busy_sample) samples;
	uint64_t thread;  /* of the first of the samples */
	bool is_parallel; /* the samples are of several threads */
};

struct breakdown_times {
	uint64_t cpu_ns, pause_ns, lock_ns, other_ns;
};

/* Sorts the ranges, and joins those that overlap. */
void time_ranges_merge(struct time_ranges *ranges);

/* Splits the span's time. `pauses` must be merged. */
struct breakdown_times breakdown_split(struct breakdown *breakdown, const struct span *span,
                                       const struct time_ranges *pauses);

void breakdown_free(struct breakdown *breakdown);

void latency_print(const json_t *figures, const struct report_options *options, struct out *out);

#endif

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

/* What happened in one slow span. All zero is empty. */
struct breakdown {
	struct time_ranges lock_waits;
	struct time_ranges samples; /* each ends at its sample, and is as long as that stands for */
	uint64_t thread;            /* of the latest sample */
	bool is_parallel;           /* the samples are of several threads */
};

struct breakdown_times {
	uint64_t cpu_ns, pause_ns, lock_ns, other_ns;
};

/* Sorts the ranges, and joins those that overlap. */
void time_ranges_merge(struct time_ranges *ranges);

/* Adds a sample of a running thread. False when memory runs out. */
bool breakdown_add_sample(struct breakdown *breakdown, uint64_t thread, uint64_t time_ns,
                          uint64_t ns);

/* Splits the span's time. `pauses` must be merged. */
struct breakdown_times breakdown_split(struct breakdown *breakdown, const struct span *span,
                                       const struct time_ranges *pauses);

void breakdown_free(struct breakdown *breakdown);

void latency_print(const json_t *figures, const struct report_options *options, struct out *out);

#endif

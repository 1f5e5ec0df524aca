/* Counts what an analysis needed and the trace lacked, to warn that the result may mislead. */
#ifndef TRACE_MISSING_DATA_H
#define TRACE_MISSING_DATA_H

#include "trace/process.h"

struct missing_data {
	uint64_t samples, stackless_samples; /* idle samples are not counted */
	bool has_sample_stacks;              /* some sample's data version has room for a stack */
	uint64_t rootless_snapshots;
	/* Totals of the snapshots whose objects could not be followed for lack of moves. */
	uint64_t snapshot_bytes, untraced_bytes;
};

/* Call with each sample that is not idle. */
static inline void missing_data_add_sample(struct missing_data *missing,
                                           const struct process *process,
                                           const struct mlpd_event *event)
{
	missing->samples++;
	missing->stackless_samples += !event->sample.stack.depth;
	missing->has_sample_stacks |= dialect_has(&process->dialect, HAS_SAMPLE_FRAMES);
}

#endif

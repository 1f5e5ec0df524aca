/* What a sample says: where its thread was, whether it ran, and what time that stands for. */
#ifndef TRACE_SAMPLE_H
#define TRACE_SAMPLE_H

#include "trace/process.h"

enum thread_state {
	THREAD_RUNNING, /* or the trace cannot tell */
	THREAD_READY,   /* the thread waited for a core */
	THREAD_BLOCKED
};

struct sample {
	struct mlpd_event event; /* without the root frame by which our agent marks a state */
	struct code_location location;
	enum thread_state state;
	bool is_marked; /* the state is recorded, and is not inferred from the location */
	bool is_idle;   /* the tools leave the sample out, unless they are asked for it */
	uint64_t ns;    /* 0 if the trace does not say */
};

/* Call once the process's names are known. */
struct sample sample_read(struct process *process, const struct mlpd_event *event);

/* Whether the process's samples of waiting threads can be told apart, and stand for a time. */
static inline bool sample_knows_waits(const struct process *process)
{
	return process->sampling.wait_period_ns &&
	       (process->blocked_id || !process->sampling.by_agent);
}

/* Whether the process has samples of CPU time, and samples of waiting beside them. */
static inline bool sample_has_two_clocks(const struct process *process)
{
	return process->sampling.wait_period_ns && !process->sampling.wall;
}

#endif

/* What one reading of a feed tells the next: the names of each process, and what is there. */
#ifndef TRACE_TRACE_INDEX_H
#define TRACE_TRACE_INDEX_H

#include "trace/process.h"

struct process_summary {
	uint64_t kinds;
	uint64_t last_ns; /* the time of the latest event */
};

/* All zero is empty. */
struct trace_index {
	VEC(struct process *) processes;
	VEC(struct process_summary) summaries; /* one for each process */
	uint64_t kinds; /* that occur, as KIND_BITs; those of steps are left out */
};

/* Takes a batch. Thread names can be asked for only after threads_finish. */
int trace_index_add(struct trace_index *index, const struct mlpd_event *events, size_t count,
                    struct mlpd_error *error);

/* Call after the last batch, and again before counters are run a second time. */
int trace_index_finish(struct trace_index *index, struct mlpd_error *error);

/* Notes the whole feed, settles and rewinds. */
int trace_index_read(struct trace_index *index, struct event_source *source,
                     struct mlpd_error *error);

/* Steps to the process of the next header, or fails if the feed has changed since the survey. */
struct process *trace_index_next_process(const struct trace_index *index, size_t *headers_seen,
                                         struct mlpd_error *error);

void trace_index_free(struct trace_index *index);

#endif

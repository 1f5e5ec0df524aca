/* What the first pass learns for later passes: each process's names, event kinds and end time. */
#ifndef TRACE_TRACE_INDEX_H
#define TRACE_TRACE_INDEX_H

#include "trace/process.h"

/* All zero is empty. */
struct trace_index {
	VEC(struct process *) processes;
	uint64_t kinds; /* the KIND_BITs that occur, not counting those of steps */
};

/* Adds a batch. Thread names can be looked up only after trace_index_finish. */
int trace_index_add(struct trace_index *index, const struct mlpd_event *events, size_t count,
                    struct mlpd_error *error);

/* Call after the last batch, and again before counters are run a second time. */
int trace_index_finish(struct trace_index *index, struct mlpd_error *error);

/* Indexes the whole source, finishes the index and rewinds the source. */
int trace_index_read(struct trace_index *index, struct event_source *source,
                     struct mlpd_error *error);

/* Returns the process of the next header, or fails if the source has changed since indexing. */
struct process *trace_index_next_process(const struct trace_index *index, size_t *headers_seen,
                                         struct mlpd_error *error);

/* Whether any process has spans of the program's own. */
bool trace_index_marks_spans(const struct trace_index *index);

void trace_index_free(struct trace_index *index);

#endif

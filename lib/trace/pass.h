/* A pass: one reading of an event source, process by process. */
#ifndef TRACE_PASS_H
#define TRACE_PASS_H

#include "trace/trace_index.h"

/* What `batch` returns to end the pass early. No further callback follows. */
#define PASS_STOP 1

typedef int pass_batch(void *context, const struct mlpd_event *events, size_t count,
                       struct mlpd_error *error);

/* The callbacks of a pass, any of which may be NULL. Each returns 0, or -1 with the error set. */
struct pass {
	/* A process begins. Processes are numbered from 0, as in the index. */
	int (*begin)(void *context, size_t number, struct mlpd_error *error);
	/* Gets every batch. The first of each process holds only the header. */
	pass_batch *batch;
	int (*end)(void *context, struct mlpd_error *error);
	void *context;
};

/* Reads the source from where it stands to its end. */
int pass_run(struct event_source *source, struct pass pass, struct mlpd_error *error);

/* The first pass, which also builds the index. A callback finds its batch in the index already. */
int pass_first(struct event_source *source, struct trace_index *index, struct pass pass,
               struct mlpd_error *error);

/* A later pass. Rewinds the source, and fails if that now has more than `processes` processes. */
int pass_again(struct event_source *source, size_t processes, struct pass pass,
               struct mlpd_error *error);

#endif

/*
 * Fills in the spans of each process, in passes of their own, so that only an analysis that needs
 * spans takes the memory for them.
 */
#ifndef TRACE_SPAN_READER_H
#define TRACE_SPAN_READER_H

#include "trace/trace_index.h"

/* The calls that are to count as spans. All zero asks for the program's own spans alone. */
struct span_request {
	VEC(const char *) patterns; /* one that matches no span of the program's names methods */
	bool needs_some; /* without patterns or spans of its own, take a trace's outermost calls */
};

/* Reads the source up to twice, after its first pass. Reads nothing if there can be no spans. */
int span_reader_run(struct event_source *source, struct trace_index *index,
                    const struct span_request *request, struct mlpd_error *error);

/* Lists the names of the spans of one kind. False when memory runs out. */
bool span_reader_list_names(const struct trace_index *index, enum span_kind kind,
                            struct candidates *names);

#endif

/* Selects spans by name and duration, and rewrites the annotations of spans to match. */
#ifndef FILTER_SPAN_FILTER_H
#define FILTER_SPAN_FILTER_H

#include "filter/calls.h"

/*
 * Reads the spans if the selection needs them, matches its patterns, and marks the spans that it
 * picks. `windows` has one for each process. Returns 1 if the spans were read, else 0, or -1.
 */
int span_filter_plan(struct event_source *source, struct trace_index *index,
                     struct selection *selection, const struct window *windows,
                     struct name_matches *matches, struct mlpd_error *error);

/* Keeps an annotation of a span or a mark, unless what it describes is left out. */
void span_filter_on_annotation(struct filter_state *state, struct annotation annotation,
                               const struct mlpd_event *event);

/* If the selection has picked no span, appends a message that says why and returns true. */
bool span_filter_complain(const struct selection *selection, const struct trace_index *index,
                          struct out *out);

#endif

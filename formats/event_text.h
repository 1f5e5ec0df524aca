/* Events as aligned lines, for people and grep: time, thread, type, then the fields with names. */
#ifndef FORMATS_EVENT_TEXT_H
#define FORMATS_EVENT_TEXT_H

#include "trace/trace_index.h"
#include "json/print.h"

/* The width of a thread column that fits the names in the index. LC_CTYPE must be UTF-8. */
size_t event_text_thread_width(const struct trace_index *index);

/* Appends a line for each event. The printer must have a name lookup. */
int event_text_write(struct printer *printer, size_t thread_width, struct out *out,
                     const struct mlpd_event *events, size_t count, struct mlpd_error *error);

#endif

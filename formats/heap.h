/* The output formats of mlpd-heap, which are in heap_*.c and heapsnapshot.c. */
#ifndef FORMATS_HEAP_H
#define FORMATS_HEAP_H

#include "heap/query.h"

/* These two formats can answer any question. */
int heap_query_write_text(const struct heap_query *query, struct out *out,
                          struct mlpd_error *error);
int heap_query_write_json(const struct heap_query *query, struct out *out,
                          struct mlpd_error *error);

/* These three draw the dominator tree, compared with the base's tree if there is a base. */
int heap_query_write_folded(const struct heap_query *query, struct out *out,
                            struct mlpd_error *error);
int heap_query_write_svg(const struct heap_query *query, struct out *out, struct mlpd_error *error);
int heap_query_write_html(const struct heap_query *query, struct out *out,
                          struct mlpd_error *error);

/* Writes the object graph for Chrome DevTools' Memory panel. The graph needs `with_offsets`. */
int heap_query_write_heapsnapshot(const struct heap_query *query, struct out *out,
                                  struct mlpd_error *error);

#endif

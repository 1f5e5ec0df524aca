/* The formats of mlpd-heap, each in a findings_*.c. */
#ifndef FORMATS_HEAP_H
#define FORMATS_HEAP_H

#include "heap/query.h"

/* For any question. */
int heap_query_write_text(const struct heap_query *query, struct out *out,
                          struct mlpd_error *error);
int heap_query_write_json(const struct heap_query *query, struct out *out,
                          struct mlpd_error *error);

/* The dominator tree, against that of the base if there is one. */
int heap_query_write_folded(const struct heap_query *query, struct out *out,
                            struct mlpd_error *error);
int heap_query_write_svg(const struct heap_query *query, struct out *out, struct mlpd_error *error);
int heap_query_write_html(const struct heap_query *query, struct out *out,
                          struct mlpd_error *error);

/* The graph, which must have its offsets, for the Memory panel of Chrome DevTools. */
int heap_query_write_heapsnapshot(const struct heap_query *query, struct out *out,
                                  struct mlpd_error *error);

#endif

/* The formats of mlpd-heap, each in a findings_*.c. */
#ifndef FORMATS_HEAP_H
#define FORMATS_HEAP_H

#include "heap/query.h"

/* For any question. */
int findings_write_text(const struct findings *findings, struct out *out, struct mlpd_error *error);
int findings_write_json(const struct findings *findings, struct out *out, struct mlpd_error *error);

/* The dominator tree, against that of the base if there is one. */
int findings_write_folded(const struct findings *findings, struct out *out,
                          struct mlpd_error *error);
int findings_write_svg(const struct findings *findings, struct out *out, struct mlpd_error *error);
int findings_write_html(const struct findings *findings, struct out *out, struct mlpd_error *error);

/* The graph, which must have its offsets, for the Memory panel of Chrome DevTools. */
int findings_write_heapsnapshot(const struct findings *findings, struct out *out,
                                struct mlpd_error *error);

#endif

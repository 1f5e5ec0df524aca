/* The report of mlpd-report --explain, as a document and as text. */
#ifndef FORMATS_EXPLANATION_H
#define FORMATS_EXPLANATION_H

#include "profile/explain.h"
#include "report/report.h"

void explanation_describe(const struct explanation *explanation, const struct profile *profile,
                          json_t *figures);

void explanation_print(const json_t *figures, const struct report_options *options,
                       struct out *out);

#endif

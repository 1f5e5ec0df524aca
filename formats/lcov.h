/* Coverage as the tracefile that lcov and genhtml read. */
#ifndef FORMATS_LCOV_H
#define FORMATS_LCOV_H

#include "report/doc.h"

/* `coverage` is the coverage section of a report's document. */
void lcov_write(const json_t *coverage, struct out *out);

#endif

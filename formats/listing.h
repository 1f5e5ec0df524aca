/* The report of mlpd-report --source, as a document and as text. */
#ifndef FORMATS_LISTING_H
#define FORMATS_LISTING_H

#include "profile/line_weights.h"
#include "report/doc.h"

/* Returns a line of a source file, or NULL if the file is missing or has no such line. */
typedef const char *line_reader(const void *file, uint64_t number);

/* Adds a method's name, weights and lines to the object. False when memory runs out. */
bool listing_describe(const struct listing *listing, line_reader *read, const void *file,
                      json_t *method);

/* Prints the "methods" of the figures, with shares of their "total". */
void listing_print(const json_t *figures, struct out *out);

#endif

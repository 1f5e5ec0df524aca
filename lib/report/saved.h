/* Saves a report as a JSON file, and reads it back. */
#ifndef REPORT_SAVED_H
#define REPORT_SAVED_H

#include "report/report.h"

void saved_write(const json_t *root, struct out *out);

/*
 * Reads a report, gzipped or not, from a descriptor that the caller still owns. Returns 1, or 0 if
 * the input is not a report, or -1 on failure.
 */
int saved_read(int fd, json_t **root, struct mlpd_error *error);

#endif

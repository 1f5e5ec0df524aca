/* A report as a JSON file. */
#ifndef REPORT_SAVED_H
#define REPORT_SAVED_H

#include "report/report.h"

void saved_write(const json_t *root, struct out *out);

/*
 * Reads a report, gzipped or not, from a descriptor that stays the caller's. Returns 1, or 0 if
 * the input is something else, or -1.
 */
int saved_read(int fd, json_t **root, struct mlpd_error *error);

#endif

/* Saves a report as a JSON file, and reads it back. */
#ifndef REPORT_SAVED_H
#define REPORT_SAVED_H

#include "report/report.h"

void saved_write(const json_t *root, struct out *out);

/* Reads plain or gzipped JSON, and leaves `fd` open. 1: a report; 0: other input; -1: error. */
int saved_read(int fd, json_t **root, struct mlpd_error *error);

#endif

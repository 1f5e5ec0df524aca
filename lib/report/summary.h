/* What the two files of the summary section share. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/cpu_split.h"

/* By enum cpu_use. */
extern const struct cpu_use_name {
	const char *key, *words;
} cpu_use_names[CPU_USES];

void summary_print(const json_t *root, const struct report_options *options, struct out *out);

#endif

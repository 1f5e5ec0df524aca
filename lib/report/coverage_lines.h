/* The hits of each method and line of source, added up over records and processes. */
#ifndef REPORT_COVERAGE_LINES_H
#define REPORT_COVERAGE_LINES_H

#include "base/intern.h"
#include "base/out.h"
#include "mlpd.h"
#include "report/doc.h"

/* All zero is empty. */
struct coverage_lines {
	struct intern text;
	VEC(struct coverage_part) parts;
	VEC(struct coverage_statement) statements;
	struct out name;
	/* The state of the current process. */
	struct intern keys;
	VEC(size_t) values; /* of each key */
	VEC(struct coverage_record) records;
	struct map by_serial; /* 1 + an index into records */
};

/* Both functions return false when memory runs out. */
bool coverage_lines_method(struct coverage_lines *lines, const struct mlpd_coverage_method *event);
bool coverage_lines_statement(struct coverage_lines *lines,
                              const struct mlpd_coverage_statement *event);

/* Call at the end of each process. */
void coverage_lines_end(struct coverage_lines *lines);

/* Adds each file to the list, with its methods and lines. No event may be added afterwards. */
void coverage_lines_describe(struct coverage_lines *lines, json_t *list);

void coverage_lines_free(struct coverage_lines *lines);

#endif

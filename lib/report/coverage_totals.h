/* How many methods of each assembly and class have run, as a trace itself counts them. */
#ifndef REPORT_COVERAGE_TOTALS_H
#define REPORT_COVERAGE_TOTALS_H

#include "mlpd.h"
#include "report/doc.h"

/* All zero is empty. The caller owns `assemblies`, and must release it. */
struct coverage_totals {
	json_t *assemblies;
	/* The state of the current process. */
	json_t *by_name;
	json_t *by_build; /* the assemblies, by name, GUID and file */
};

/*
 * The agent writes an assembly again when more of it has run, right after the classes that have
 * changed. Those figures then replace the earlier ones.
 */
void coverage_totals_assembly(struct coverage_totals *totals, struct doc *doc,
                              const struct mlpd_coverage_assembly *event);
void coverage_totals_class(struct coverage_totals *totals, struct doc *doc,
                           const struct mlpd_coverage_class *event);

/* Call at the end of each process. */
void coverage_totals_end(struct coverage_totals *totals);

#endif

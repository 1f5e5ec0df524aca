/* Parses mlpd-record's command line, and derives the agent's options from it. */
#ifndef RECORD_PLAN_H
#define RECORD_PLAN_H

#include "base/out.h"
#include "cli/cli.h"
#include "record/retention.h"
#include "runtime/settings.h"

struct record_plan {
	struct out args; /* the agent's options without the ring's id; has no spaces or quotes */
	struct settings settings; /* `args`, parsed as the agent will parse them */
	uint32_t convert_to;      /* a data version; 0 if the agent writes that version itself */
	bool lacks_samples;       /* the data version cannot hold samples */
	bool paused;              /* at the start */
	int64_t delay_ns, duration_ns;
	struct retention retention;
};

/* Also initializes `cli`. Wrong usage or an unavailable hardware event ends the program. */
void record_plan_read(struct record_plan *plan, struct cli *cli, const struct tool *tool, int argc,
                      char **argv);

void record_plan_free(struct record_plan *plan);

#endif

/* Warns of the data that a trace lacks, and says how to record it. */
#include "cli/warn.h"

#include <inttypes.h>

/* The runtime's own threads have no managed stack in any trace, so a smaller share is usual. */
#define STACKLESS_PERCENT 90

static void warn_of_samples(struct cli *cli, const struct missing_data *missing)
{
	if (!missing->samples ||
	    missing->stackless_samples * 100 < missing->samples * STACKLESS_PERCENT)
		return;
	cli_note(cli, "%" PRIu64 " of %" PRIu64 " samples have no managed stack: %s",
	         missing->stackless_samples, missing->samples,
	         missing->has_sample_stacks
	                 ? "Mono gives none under its interpreter, or in threads that run only "
	                   "native code; to see methods, record without --interpreter"
	                 : "Mono records one only from data version 6");
}

void warn_of_missing_data(struct cli *cli, const struct missing_data *missing)
{
	warn_of_samples(cli, missing);
	if (missing->rootless_snapshots)
		cli_note(cli,
		         "%s no roots, so what keeps objects alive is unknown; record with the "
		         "profiler's gcroot option, as mlpd-record --heapshot does (data version 2 "
		         "has no roots)",
		         missing->rootless_snapshots == 1 ? "the snapshot has"
		                                          : "several snapshots have");
	if (missing->untraced_bytes)
		cli_note(cli,
		         "the trace lacks the collector's moves, so %" PRIu64 " of the snapshot's "
		         "%" PRIu64 " bytes cannot be traced to their allocation; record with the "
		         "profiler's gcmove option, as mlpd-record --alloc --heapshot does",
		         missing->untraced_bytes, missing->snapshot_bytes);
}

/* Follows the first and last events of pauses and snapshots. */
#include "record/cut_guard.h"

#include "base/compiler.h"
#include "base/units.h"

/* A pause or snapshot that is still open after this time has lost its end. */
#define LONGEST_PAUSE_NS (60 * (uint64_t)NS_PER_SECOND)

/* Two threads' pauses can arrive in either order, so only the end of the latest one counts. */
static void follow_interval(uint64_t *began_ns, uint64_t time_ns, bool begins)
{
	if (time_ns >= *began_ns)
		*began_ns = begins ? time_ns : 0;
}

void cut_guard_add(struct cut_guard *guard, const struct mlpd_event *e)
{
	if (e->kind == MLPD_GC_PHASE &&
	    (e->gc.phase == MLPD_GC_STOPPING || e->gc.phase == MLPD_GC_RESTARTED))
		follow_interval(&guard->pause_ns, e->time_ns, e->gc.phase == MLPD_GC_STOPPING);
	else if (e->kind == MLPD_HEAP_START || e->kind == MLPD_HEAP_END)
		follow_interval(&guard->snapshot_ns, e->time_ns, e->kind == MLPD_HEAP_START);
}

bool cut_guard_allows(const struct cut_guard *guard, uint64_t now_ns)
{
	uint64_t began_ns = MAX(guard->pause_ns, guard->snapshot_ns);

	return !began_ns || now_ns > began_ns + LONGEST_PAUSE_NS;
}

/* Tells whether a recording is inside a pause or a heap snapshot, which must stay in one trace. */
#ifndef RECORD_CUT_GUARD_H
#define RECORD_CUT_GUARD_H

#include <stdbool.h>

#include "mlpd.h"

/* All zero is outside both. */
struct cut_guard {
	uint64_t pause_ns, snapshot_ns; /* when the unfinished one began, or 0 */
};

/* Takes any event. */
void cut_guard_add(struct cut_guard *guard, const struct mlpd_event *event);

bool cut_guard_allows(const struct cut_guard *guard, uint64_t now_ns);

#endif

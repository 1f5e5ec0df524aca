/*
 * What the user must know about a recording and the trace does not show. The agent counts, and
 * whoever ends the trace tells.
 */
#ifndef RING_CAVEATS_H
#define RING_CAVEATS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum caveat {
	CAVEAT_NO_STACK,        /* samples of time in which no signal reached the thread */
	CAVEAT_CUT_STACK,       /* samples whose walk did not come to the root */
	CAVEAT_INTERPRETED,     /* samples */
	CAVEAT_THROTTLED,       /* samples that repeat a stack, or were left out, for their cost */
	CAVEAT_SLOW_WALKS,      /* allocations whose stack came from Mono */
	CAVEAT_DEEP_CALLS,      /* calls past the limit of depth */
	CAVEAT_DYNAMIC_METHODS, /* that the program has dropped */
	CAVEAT_COUNT
};

struct caveats {
	_Atomic uint64_t counts[CAVEAT_COUNT];
};

/* Safe in a signal handler. */
static inline void caveats_add(struct caveats *caveats, enum caveat caveat, uint64_t count)
{
	atomic_fetch_add_explicit(&caveats->counts[caveat], count, memory_order_relaxed);
}

/* Calls `tell` with a sentence for each caveat that is frequent enough beside the drain's tallies.
 */
void caveats_tell(const struct caveats *caveats, const uint64_t *tallies,
                  void (*tell)(const char *sentence, void *context), void *context);

#endif

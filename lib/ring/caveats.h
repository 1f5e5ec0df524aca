/*
 * Counts the shortcomings of a recording that the trace does not show. The agent counts, and the
 * process that ends the trace warns the user.
 */
#ifndef RING_CAVEATS_H
#define RING_CAVEATS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum caveat {
	CAVEAT_NO_STACK,        /* samples of time in which no signal reached the thread */
	CAVEAT_CUT_STACK,       /* samples whose walk did not reach the root */
	CAVEAT_INTERPRETED,     /* samples without a stack, because the interpreter ran */
	CAVEAT_THROTTLED,       /* samples that were repeated or left out to save time */
	CAVEAT_SLOW_WALKS,      /* allocations whose stack came from Mono's slow walk */
	CAVEAT_DEEP_CALLS,      /* calls beyond the depth limit */
	CAVEAT_DYNAMIC_METHODS, /* dynamic methods that the program has freed */
	CAVEAT_NO_LINES,        /* methods whose lines there was no room for */
	CAVEAT_COUNT
};

#define CAVEAT_ASSEMBLIES 32
#define CAVEAT_NAME_BYTES 96

struct caveats {
	_Atomic uint64_t counts[CAVEAT_COUNT];
	_Atomic uint32_t assembly_count; /* can exceed the length of `assemblies` */
	struct caveat_assembly {
		_Atomic bool lacks_symbols; /* set last */
		char name[CAVEAT_NAME_BYTES];
	} assemblies[CAVEAT_ASSEMBLIES];
};

/* Safe in a signal handler. */
static inline void caveats_add(struct caveats *caveats, enum caveat caveat, uint64_t count)
{
	atomic_fetch_add_explicit(&caveats->counts[caveat], count, memory_order_relaxed);
}

/* Notes that one of the program's assemblies lacks debugging symbols, or has them after all. */
void caveats_set_symbols(struct caveats *caveats, const char *assembly, bool has_symbols);

/* Calls `warn` with a sentence for each caveat that is frequent among the drain's counters. */
void caveats_report(const struct caveats *caveats, const uint64_t *counters,
                    void (*warn)(const char *sentence, void *context), void *context);

#endif

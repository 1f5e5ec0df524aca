/*
 * Names the native functions that the agent has listed in the ring. mlpd-record runs the symbolizer
 * itself, so that the work costs the program nothing and survives the program's death.
 */
#ifndef RING_SYMBOLIZER_H
#define RING_SYMBOLIZER_H

#include "ring/ring.h"
#include "ring/symbol_table.h"

#define SYMBOLIZER_MAX_NAME 4096

/* A zeroed struct is ready for use. Free its table afterwards. */
struct symbolizer {
	struct symbol_table table;
	uint32_t done; /* how many of the ring's functions have been handled */
};

typedef void symbolizer_put(const struct mlpd_event *event, void *context);

/*
 * Emits a synthetic method for each new function, and a symbol too if samples can hit the function.
 * Stops at a function that the agent is still listing, unless this is the `last` call.
 */
void symbolizer_run(struct symbolizer *symbolizer, const struct ring *ring, bool last,
                    symbolizer_put *put, void *context);

#endif

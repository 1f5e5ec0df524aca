/*
 * Names the native functions that the agent has listed in the ring. mlpd-record does this itself,
 * so that it costs the program nothing and survives its death.
 */
#ifndef RING_SYMBOLIZER_H
#define RING_SYMBOLIZER_H

#include "ring/ring.h"
#include "ring/symbol_table.h"

#define NAMER_MAX_NAME 4096

/* All zero is fresh. */
struct function_namer {
	struct symbols symbols;
	uint32_t done; /* of the ring's functions */
};

typedef void namer_put(const struct mlpd_event *event, void *context);

/*
 * Gives a made-up method for each new function, and a symbol too if samples can hit it. It stops at
 * one that is still being listed, unless this is the `last` call.
 */
void namer_run(struct function_namer *namer, const struct ring *ring, bool last, namer_put *put,
               void *context);

void namer_free(struct function_namer *namer);

#endif

/*
 * Names the native functions that the agent has listed in the ring. mlpd-record does this itself,
 * so that it costs the program nothing and survives its death.
 */
#ifndef RING_SYMBOLIZER_H
#define RING_SYMBOLIZER_H

#include "ring/ring.h"
#include "ring/symbol_table.h"

#define SYMBOLIZER_MAX_NAME 4096

/* All zero is fresh. */
struct symbolizer {
	struct symbols symbols;
	uint32_t done; /* of the ring's functions */
};

typedef void symbolizer_put(const struct mlpd_event *event, void *context);

/*
 * Gives a made-up method for each new function, and a symbol too if samples can hit it. It stops at
 * one that is still being listed, unless this is the `last` call.
 */
void symbolizer_run(struct symbolizer *symbolizer, const struct ring *ring, bool last,
                    symbolizer_put *put, void *context);

void symbolizer_free(struct symbolizer *symbolizer);

#endif

/*
 * Writes a ring's chunks out as a trace. An open drain allocates nothing, since inside the program
 * the drain must go on while the collector has suspended a thread in malloc.
 */
#ifndef RING_DRAIN_H
#define RING_DRAIN_H

#include "ring/drain_output.h"
#include "ring/symbolizer.h"
#include "wire/decode.h"

struct drain {
	struct ring *ring;
	struct drain_output *output;
	struct decoder decoder;
	struct arena arena;
	struct progress *progress; /* one for each chunk */
	uint32_t *order;
	struct symbolizer *symbolizer; /* optional: names native functions, and does allocate */
	bool started;                  /* the header has been written */
	uint64_t due_ms, latest_ns, dropped_written;
	uint64_t counters[RING_COUNTERS]; /* complete after drain_finish */
};

/* The caller still owns the output. Call drain_free even after a failure. */
int drain_open(struct drain *drain, struct ring *ring, struct drain_output *output,
               struct mlpd_error *error);

/*
 * Waits for a full chunk, a signal or a post to wake_drain, but at most a quarter of a second, and
 * writes the full chunks. Every quarter of a second, and when the output asks for it, it writes
 * all committed events. A failure ends the ring.
 */
int drain_step(struct drain *drain, struct mlpd_error *error);

/* Makes the output a valid trace of all committed events now. A failure ends the ring. */
int drain_flush(struct drain *drain, struct mlpd_error *error);

/* Writes all committed events, and ends the ring. */
int drain_finish(struct drain *drain, struct mlpd_error *error);

void drain_free(struct drain *drain);

#endif

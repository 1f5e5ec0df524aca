/*
 * Writes a ring's chunks out as a trace. Once open it allocates nothing, since inside the program
 * it must go on while the collector has frozen a thread in malloc.
 */
#ifndef RING_DRAIN_H
#define RING_DRAIN_H

#include "ring/symbolizer.h"
#include "stream/sink.h"
#include "wire/decode.h"

/* Must not move once it is open. */
struct drain {
	struct ring *ring;
	struct sink sink;
	struct decoder decoder;
	struct arena arena;
	struct progress *progress; /* of each chunk */
	uint32_t *order;
	struct symbolizer
		*symbolizer; /* set it to name native functions too, which does allocate */
	bool started;        /* the header is out */
	bool unflushed;
	uint64_t due_ms, latest_ns, dropped_told;
	uint64_t bytes;                /* written so far, before gzip */
	uint64_t tallies[TALLY_COUNT]; /* whole after drain_finish */
};

/* The descriptor stays the caller's. Free the drain even if this fails. */
int drain_open(struct drain *drain, struct ring *ring, int fd, bool gzip, struct mlpd_error *error);

/*
 * Waits for a full chunk, a signal or a post to wake_drain, but at most a quarter of a second, and
 * writes. That often the output is also made a whole trace of all that is committed. A failure
 * ends the ring.
 */
int drain_step(struct drain *drain, struct mlpd_error *error);

/* Makes the output a whole trace of all that is committed, now. A failure ends the ring. */
int drain_flush(struct drain *drain, struct mlpd_error *error);

/* Writes all that is committed, and ends the ring. */
int drain_finish(struct drain *drain, struct mlpd_error *error);

void drain_free(struct drain *drain);

#endif

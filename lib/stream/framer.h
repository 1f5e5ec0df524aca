/* Reading MLPD: finds headers and buffers in the source, and the next good one after damage. */
#ifndef STREAM_FRAMER_H
#define STREAM_FRAMER_H

#include "stream/source.h"
#include "wire/decode.h"

/* All zero is at the start of the input. */
struct framer {
	struct decoder decoder;
	struct mlpd_header header;
	bool started;                /* a header has been read */
	bool variant_open;           /* a buffer may yet reveal the other layout */
	bool no_memory;              /* a trial ran out, so its result means nothing */
	size_t buffer_bytes;         /* of the buffer at the window's start, or 0 if none is open */
	struct cursor cursor;        /* in that buffer */
	struct mlpd_error bad_event; /* at the cursor, to be reported after the events before it */
	struct arena arena;
};

/*
 * Fills in 1 to `capacity` events and returns 1, or returns 0 at the end and where JSON Lines
 * begins, or -1. The events point into the source's window and the framer. `error` must not be
 * NULL.
 */
int framer_next(struct framer *framer, struct source *source, struct mlpd_event *events,
                size_t capacity, size_t *count, struct mlpd_error *error);

void framer_free(struct framer *framer);

#endif

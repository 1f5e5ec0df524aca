/* Reads MLPD: finds the headers and buffers in the input, and the next good buffer after damage. */
#ifndef STREAM_FRAMER_H
#define STREAM_FRAMER_H

#include "stream/input_window.h"
#include "wire/decode.h"

/* A batch is small enough to stay in the first-level cache until the caller has read it. */
#define BATCH_EVENTS 192

/* At the start of the input, all is zero but `backtraces` and `encoded`. */
struct framer {
	struct backtrace_cache *backtraces; /* the owner's, so that it lasts for all passes */
	struct offsets {
		const uint64_t *next, *end;
	} encoded; /* the buffers that are not to be decoded, from here on */
	struct decoder decoder;
	bool started;                /* a header has been read */
	bool variant_open;           /* a buffer may yet reveal the other layout */
	bool no_memory;              /* a probe ran out of memory, so its result is void */
	size_t buffer_bytes;         /* of the buffer at the window's start, or 0 if none is open */
	struct cursor cursor;        /* in that buffer */
	struct mlpd_error bad_event; /* at the cursor; reported after the events before it */
};

/*
 * Fills in 1 to BATCH_EVENTS events and returns 1. Returns 0 at the end and where JSON Lines
 * begins, and -1 on an error. Calls come as steps (MLPD_HAS_STEPS). The data that the events point
 * to is in the arena. `error` must not be NULL.
 */
int framer_next(struct framer *framer, struct input_window *input, struct arena *arena,
                struct mlpd_event *events, size_t *count, struct mlpd_error *error);

/* Whether the next batch of an undamaged trace is available without reading more input. */
bool framer_has_more(const struct framer *framer, const struct input_window *input);

#endif

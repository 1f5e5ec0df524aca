/* A sliding window on the uncompressed input. */
#ifndef STREAM_INPUT_WINDOW_H
#define STREAM_INPUT_WINDOW_H

#include <string.h>

#include "stream/gunzip.h"

/* All zero but for the origin is a source at its start. */
struct source {
	struct origin origin;
	VEC(uint8_t) window;
	size_t start;    /* in the window, of the bytes not yet skipped */
	uint64_t offset; /* of that byte in the stream */
	bool ended;
	bool on_thread;            /* it is being read by one that the reader has started */
	struct mlpd_error failure; /* if the code is set, why it ended early */

	struct gunzip gunzip;
	uint64_t inflated_end; /* the offset up to which bytes came out of gzip */
};

/*
 * Returns how many bytes are in the window: fewer than wanted only at the end. It may move them,
 * but never waits for more than were wanted.
 */
size_t source_fill(struct source *source, size_t wanted);

static inline size_t source_available(const struct source *source)
{
	return source->window.count - source->start;
}

static inline const uint8_t *source_bytes(const struct source *source)
{
	return source->window.items + source->start;
}

static inline void source_skip(struct source *source, size_t length)
{
	source->start += length;
	source->offset += length;
}

static inline bool source_begins(struct source *source, const char *text)
{
	size_t length = strlen(text);

	return source_fill(source, length) >= length &&
	       memcmp(source_bytes(source), text, length) == 0;
}

/* How far the origin has been read. */
static inline uint64_t source_position(const struct source *source)
{
	return source->gunzip.active ? source->gunzip.position : source->origin.position;
}

/* Whether the options leave room for a thread beside the caller's and those running. */
bool source_allows_thread(const struct source *source);

/* If gzip begins here, outside any other gzip, inflates from now on and returns true. */
bool source_enter_gzip(struct source *source);

/* Hands over the reason for an early end, once. Returns -1, or 0 if there is none. */
int source_take_failure(struct source *source, struct mlpd_error *error);

/* Input that stopped for want of memory only seems to be bad: mends such an error. Returns -1. */
int source_blame(const struct source *source, struct mlpd_error *error);

int source_rewind(struct source *source, struct mlpd_error *error);
void source_close(struct source *source);

#endif

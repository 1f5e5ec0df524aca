/* A sliding window on the uncompressed input. */
#ifndef STREAM_INPUT_WINDOW_H
#define STREAM_INPUT_WINDOW_H

#include <string.h>

#include "stream/gunzip.h"

/* To start reading, open `raw` and clear the rest. */
struct input_window {
	struct raw_input raw;
	VEC(uint8_t) bytes;
	size_t start;    /* the index of the first byte not yet skipped */
	uint64_t offset; /* of that byte in the stream */
	bool ended;
	bool on_thread;            /* the readahead thread is reading this input */
	struct mlpd_error failure; /* if the code is set, why the input ended early */

	struct gunzip gunzip;
	uint64_t inflated_end; /* the offset up to which bytes came out of gzip */
};

/*
 * Returns how many bytes are in the window: fewer than `wanted` only at the end. The bytes may
 * move. The call never waits for more than `wanted` bytes.
 */
size_t input_window_fill(struct input_window *input, size_t wanted);

static inline size_t input_window_available(const struct input_window *input)
{
	return input->bytes.count - input->start;
}

static inline const uint8_t *input_window_bytes(const struct input_window *input)
{
	return input->bytes.items + input->start;
}

static inline void input_window_skip(struct input_window *input, size_t length)
{
	input->start += length;
	input->offset += length;
}

/* Whether the text stands `at` bytes into the window. Reads more input as needed. */
static inline bool input_window_has(struct input_window *input, size_t at, const char *text)
{
	size_t length = strlen(text);

	return input_window_fill(input, at + length) >= at + length &&
	       memcmp(input_window_bytes(input) + at, text, length) == 0;
}

/* How far the raw input has been read. */
static inline uint64_t input_window_position(const struct input_window *input)
{
	return input->gunzip.active ? input->gunzip.position : input->raw.position;
}

/* How many more threads the `jobs` option allows beside those that are running. */
unsigned input_window_spare_threads(const struct input_window *input);

static inline bool input_window_allows_thread(const struct input_window *input)
{
	return input_window_spare_threads(input) > 0;
}

/* If gzip begins here, outside any other gzip, inflates from now on and returns true. */
bool input_window_enter_gzip(struct input_window *input);

/*
 * Gives the inflating of any gzip a thread, if one is spare. That is for MLPD, since JSON Lines
 * gains more from another thread that parses.
 */
void input_window_inflate_ahead(struct input_window *input);

/* Moves the reason for an early end into `error` and returns -1, or returns 0 without one. */
int input_window_take_failure(struct input_window *input, struct mlpd_error *error);

/* Reports out-of-memory in place of the parse error that it caused. Returns -1. */
int input_window_check_memory(const struct input_window *input, struct mlpd_error *error);

int input_window_rewind(struct input_window *input, struct mlpd_error *error);
void input_window_close(struct input_window *input);

#endif

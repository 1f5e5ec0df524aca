/* Decodes MLPD bytes into events. Every read is checked against the end of the bytes given. */
#ifndef WIRE_DECODE_H
#define WIRE_DECODE_H

#include "base/arena.h"
#include "wire/kinds.h"
#include "wire/legacy_time.h"

/* The decoding state that lasts for a whole trace. */
struct decoder {
	struct dialect dialect;
	struct legacy_time legacy_time;
	uint8_t level;                      /* enum simd_level */
	struct backtrace_cache *backtraces; /* NULL, unless the decoder's owner lends it a cache */
	struct decode_tag {
		uint8_t kind; /* 0: none in this dialect */
		uint8_t flags;
		bool timed, metadata;
	} tags[256];
};

/* A position in a buffer's payload, with the values that deltas there are relative to. */
struct cursor {
	const uint8_t *at, *end;
	uint64_t time_ns, thread;
	uint64_t pointer_base, object_base, method;
};

/* The header must be valid, as one from decode_header is. */
void decoder_init(struct decoder *decoder, const struct mlpd_header *header);

/* A decoder for what an encoder of that dialect writes. */
void decoder_init_dialect(struct decoder *decoder, const struct dialect *dialect, uint64_t zero_ns);

/* Switches to another layout of the same version. `legacy_time` is kept. */
void decoder_set_variant(struct decoder *decoder, uint32_t variant);

/*
 * Reads the file header, from the magic on; the strings point into `bytes`. Returns the header's
 * length, 0 if more bytes are needed, or -1.
 */
int decode_header(const uint8_t *bytes, size_t available, struct mlpd_header *header,
                  struct mlpd_error *error);

/* Reads BUFFER_HEADER_BYTES, from the magic on, and returns the length of the payload. */
size_t decode_buffer(const uint8_t *bytes, struct mlpd_event *buffer);

struct cursor decode_begin(const struct mlpd_event *buffer, const uint8_t *payload, size_t length);

/*
 * Decodes up to `capacity` events, and at least one unless the payload has ended. Calls may come as
 * steps. Strings and lists are in the arena, or last as long. On failure *count is the number of
 * good events, and the cursor is at the first byte of the bad event; the caller adds the offset to
 * the error.
 */
int decode_events(struct decoder *decoder, struct cursor *cursor, struct arena *arena,
                  struct mlpd_event *events, size_t capacity, size_t *count,
                  struct mlpd_error *error);

#endif

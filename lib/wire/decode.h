/* MLPD bytes to events. Every read is checked against the end of the bytes given. */
#ifndef WIRE_DECODE_H
#define WIRE_DECODE_H

#include "base/arena.h"
#include "wire/kinds.h"
#include "wire/legacy_time.h"

/* What holds for a whole trace. */
struct decoder {
	struct dialect dialect;
	struct legacy_time stamps;
	uint8_t level; /* enum simd_level */
	struct decode_tag {
		uint8_t kind; /* 0: none in this dialect */
		uint8_t flags;
		bool timed, metadata;
	} tags[256];
};

/* A place in one buffer's payload, and the running values there. */
struct cursor {
	const uint8_t *at, *end;
	uint64_t time_ns, thread;
	uint64_t pointer_base, object_base, method;
};

void decoder_init(struct decoder *decoder, const struct dialect *dialect, uint64_t zero_ns);

/* Keeps what was learnt about stamps. */
void decoder_set_variant(struct decoder *decoder, uint32_t variant);

/*
 * Reads the file header that begins at its magic; the strings point into `bytes`. Returns its
 * length, 0 if more bytes are needed, or -1.
 */
int decode_header(const uint8_t *bytes, size_t available, struct mlpd_header *header,
                  struct mlpd_error *error);

/* Reads BUFFER_HEADER_BYTES, from the magic on, and returns the length of the payload. */
size_t decode_buffer(const uint8_t *bytes, struct mlpd_event *buffer);

struct cursor decode_begin(const struct mlpd_event *buffer, const uint8_t *payload, size_t length);

/*
 * Decodes up to `capacity` events, and at least one unless the payload has ended. Calls may come as
 * steps. Strings and lists are in the arena. On failure *count is the events before the bad one,
 * and the cursor is at its first byte; the caller knows the offset.
 */
int decode_events(struct decoder *decoder, struct cursor *cursor, struct arena *arena,
                  struct mlpd_event *events, size_t capacity, size_t *count,
                  struct mlpd_error *error);

#endif

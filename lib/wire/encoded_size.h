/*
 * Counts the bytes that encode.c would write for events, without writing them. The encoder writes
 * each number in its shortest form. So if the count for a buffer's events is the length of the
 * payload that they were decoded from, the encoder would write that very payload again.
 */
#ifndef WIRE_ENCODED_SIZE_H
#define WIRE_ENCODED_SIZE_H

#include "wire/kinds.h"

#define SIZER_STACKS (1U << 14)

/* For the events of one reader. All zero is ready for sizer_begin. */
struct sizer {
	struct sizer_buffer {
		struct dialect dialect;
		uint64_t pointer_base, object_base;
		uint64_t time_ns, method; /* of the latest event */
		uint64_t bytes;
		uint64_t number_bits,
			delta_bits; /* of all numbers, and of the magnitudes of all deltas */
		bool in_doubt;      /* other bytes of the same length could give the same events */
	} buffer;
	struct sizer_stack {
		uint64_t id;
		uint64_t bytes, delta_bits; /* of the frames after the first */
		uint64_t first_method, last_method;
	} stacks[SIZER_STACKS];
};

void sizer_begin(struct sizer *sizer, const struct dialect *dialect,
                 const struct mlpd_event *buffer);

/* Adds events of the buffer, with their steps. */
void sizer_add(struct sizer *sizer, const struct mlpd_event *events, size_t count);

/* Whether encoding the events gives the payload of that length, which they were decoded from. */
bool sizer_matches(const struct sizer *sizer, size_t length);

#endif

/*
 * Short cuts through long rows of numbers: calls, and the frames of backtraces. Read one by one,
 * each number must wait for the length of the last. These find all the ends in 64 bytes at once.
 * They stop before anything unusual and some way before `end`, and leave that to decode.c.
 */
#ifndef WIRE_BULK_H
#define WIRE_BULK_H

#include "wire/decode.h"

/* Whether this processor can run the faster of the two builds of each function here. */
bool bulk_can_be_fast(void);

/* Reads up to `capacity` enters, leaves and unwinds. Returns how many. */
size_t bulk_steps(const struct decoder *decoder, struct cursor *cursor, struct mlpd_step *steps,
                  size_t capacity);

struct bulk {
	const uint8_t *at; /* behind what was read */
	size_t count;
};

/* Reads up to `count` methods, the first relative to `method` and each other to the one before. */
struct bulk bulk_methods(const struct decoder *decoder, const uint8_t *at, const uint8_t *end,
                         uint64_t method, uint64_t *methods, size_t count);

#endif

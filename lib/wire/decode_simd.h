/*
 * Fast paths for long runs of LEB128 numbers: calls, and the frames of backtraces. A scalar decoder
 * must wait for each number's length, but these functions find all ends in 64 bytes at once. They
 * stop before anything unusual and some way before `end`, and leave the rest to decode.c.
 */
#ifndef WIRE_DECODE_SIMD_H
#define WIRE_DECODE_SIMD_H

#include "wire/decode.h"
#include "wire/leb128_block.h"

/* A call is a tag, a time and a method in every version, and its tag reads as a number too. */
#define CALL_NUMBERS 3

/* The instruction sets that the fast paths are built for. Each level includes the lower levels. */
enum simd_level {
	SIMD_PORTABLE,
	SIMD_BMI2,
	SIMD_AVX2,
	SIMD_AVX512 /* with VBMI2 */
};

enum simd_level simd_best_level(void);

/* Reads up to `capacity` enters, leaves and unwinds. Returns how many. */
size_t simd_steps(const struct decoder *decoder, struct cursor *cursor, struct mlpd_step *steps,
                  size_t capacity);

/* A copy of a part of the cursor, so that the caller's cursor can stay in registers. */
struct method_cursor {
	const uint8_t *at, *end;
	uint64_t method;
};

/* Reads up to `count` methods, each relative to the previous method. Returns how many. */
size_t simd_methods(const struct decoder *decoder, struct method_cursor *cursor, uint64_t *methods,
                    size_t count);

/* simd_steps for SIMD_AVX2. This version takes only whole groups of eight short calls. */
size_t avx2_steps(const struct decoder *decoder, struct cursor *cursor, struct mlpd_step *steps,
                  size_t capacity);

/* simd_steps and simd_methods for SIMD_AVX512. These versions may stop up to a block earlier. */
size_t avx512_steps(const struct decoder *decoder, struct cursor *cursor, struct mlpd_step *steps,
                    size_t capacity);
size_t avx512_methods(const struct decoder *decoder, struct method_cursor *cursor,
                      uint64_t *methods, size_t count);

#endif

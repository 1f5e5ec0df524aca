/*
 * Reads the LEB128 numbers of a 64-byte block, after finding all their ends at once. A caller is
 * compiled twice: with `bmi2` false for any processor, and with `bmi2` true under TARGET_BMI2.
 */
#ifndef WIRE_LEB128_BLOCK_H
#define WIRE_LEB128_BLOCK_H

#include "wire/leb128.h"

#ifdef __x86_64__
#include <emmintrin.h>
#define TARGET_BMI2 __attribute__((target("bmi,bmi2,popcnt")))
#else
#define TARGET_BMI2
#endif

#define BLOCK_BYTES 64
#define WORD_BYTES 8
#define BLOCK_ROOM (BLOCK_BYTES + WORD_BYTES) /* a number is read as a whole word */

/* By the length of a number: the mask of its bits in a word, and its sign bit. */
#define BITS(length) (0x7f7f7f7f7f7f7f7fU >> (64 - 8 * (length)))
#define SIGN(length) ((uint64_t)1 << (7 * (length)-1))
static const struct {
	uint64_t bits[WORD_BYTES + 1], sign[WORD_BYTES + 1];
} by_length = {
	.bits = {0, BITS(1), BITS(2), BITS(3), BITS(4), BITS(5), BITS(6), BITS(7), BITS(8)},
	.sign = {0, SIGN(1), SIGN(2), SIGN(3), SIGN(4), SIGN(5), SIGN(6), SIGN(7), SIGN(8)},
};

/* A bit for each byte that ends a number, among the first `count`: 32 or 64. */
static ALWAYS_INLINE uint64_t find_first_ends(const uint8_t *block, unsigned count, bool bmi2)
{
	uint64_t ends = 0;

#ifdef __x86_64__
	if (bmi2) {
#pragma GCC unroll 4
		for (unsigned i = 0; i < count; i += sizeof(__m128i))
			ends |= (uint64_t)_mm_movemask_epi8(
					_mm_loadu_si128((const void *)(block + i)))
			        << i;
		return ~ends & UINT64_MAX >> (BLOCK_BYTES - count);
	}
#endif
	(void)bmi2;
#pragma GCC unroll 8
	for (unsigned i = 0; i < count; i += WORD_BYTES)
		ends |= leb128_ends(leb128_word(block + i)) * 0x0002040810204081U >> 56 << i;
	return ends;
}

static ALWAYS_INLINE uint64_t find_ends(const uint8_t *block, bool bmi2)
{
	return find_first_ends(block, BLOCK_BYTES, bmi2);
}

/* Removes the lowest bit from `ends`, and returns its position. */
static ALWAYS_INLINE size_t next_end(uint64_t *ends)
{
	size_t position = (unsigned)__builtin_ctzll(*ends);

	*ends &= *ends - 1;
	return position;
}

/* The position of the end of the nth number, counted from 1. The block must have so many. */
static ALWAYS_INLINE size_t nth_end(uint64_t ends, size_t n, bool bmi2)
{
#ifdef __x86_64__
	if (bmi2) {
		__asm__("pdep %2, %1, %0" : "=r"(ends) : "r"((uint64_t)1 << (n - 1)), "r"(ends));
		return next_end(&ends);
	}
#endif
	(void)bmi2;
	while (--n)
		next_end(&ends);
	return next_end(&ends);
}

/* A bit for each byte from which a number goes on for more than a word. */
static ALWAYS_INLINE uint64_t long_numbers(uint64_t ends)
{
	uint64_t run = ~ends & ~ends >> 1;

	run &= run >> 2;
	return run & run >> 4;
}

static ALWAYS_INLINE uint64_t read_unsigned(const uint8_t *bytes, size_t length, bool bmi2)
{
	uint64_t word = leb128_word(bytes);

#ifdef __x86_64__
	if (bmi2) {
		/* The intrinsic could not be inlined into the portable build, even unused. */
		__asm__("pext %2, %1, %0" : "=r"(word) : "r"(word), "m"(by_length.bits[length]));
		return word;
	}
#endif
	(void)bmi2;
	return leb128_join(word & by_length.bits[length]);
}

static ALWAYS_INLINE uint64_t read_signed(const uint8_t *bytes, size_t length, bool bmi2)
{
	return (read_unsigned(bytes, length, bmi2) ^ by_length.sign[length]) -
	       by_length.sign[length];
}

#endif

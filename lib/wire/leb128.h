/* LEB128: seven bits a byte, low bits first, with the top bit set on all bytes but the last. */
#ifndef WIRE_LEB128_H
#define WIRE_LEB128_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#define LEB128_MAX_BYTES 10

struct leb128 {
	uint64_t bits;
	size_t length; /* 0 if the number is cut off or too long */
};

static __attribute__((noinline, unused)) struct leb128 leb128_read_bytewise(const uint8_t *bytes,
                                                                            size_t available)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < available && i < LEB128_MAX_BYTES; i++) {
		bits |= (uint64_t)(bytes[i] & 0x7f) << 7 * i;
		if (bytes[i] < 0x80)
			return (struct leb128){bits, i + 1};
	}
	return (struct leb128){0, 0};
}

static ALWAYS_INLINE uint64_t leb128_word(const uint8_t *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return le64toh(word);
}

/* The top bit of each byte of a word that ends a number. */
static ALWAYS_INLINE uint64_t leb128_ends(uint64_t word)
{
	return ~word & 0x8080808080808080U;
}

/* Joins the low seven bits of the word's bytes. */
static ALWAYS_INLINE uint64_t leb128_join(uint64_t word)
{
	word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
	word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
	return (word & 0x000000000fffffffU) | (word & 0x0fffffff00000000U) >> 4;
}

/* The number that reaches up to the first of `ends`. */
static ALWAYS_INLINE struct leb128 leb128_pack(uint64_t word, uint64_t ends)
{
	return (struct leb128){leb128_join(word & (ends ^ (ends - 1))),
	                       ((size_t)__builtin_ctzll(ends) >> 3) + 1};
}

/* Lengths vary at random in a trace, so up to 8 bytes are read without a branch on any byte. */
static ALWAYS_INLINE struct leb128 leb128_read(const uint8_t *bytes, size_t available)
{
	if (unlikely(available < sizeof(uint64_t)))
		return leb128_read_bytewise(bytes, available);

	uint64_t word = leb128_word(bytes), ends = leb128_ends(word);
	return unlikely(!ends) ? leb128_read_bytewise(bytes, available) : leb128_pack(word, ends);
}

/*
 * Where lengths repeat, branches are faster: the processor need not wait to learn where the next
 * number begins. LEB128_MAX_BYTES must be available.
 */
static ALWAYS_INLINE struct leb128 leb128_read_short(const uint8_t *bytes)
{
	uint64_t bits = bytes[0] & 0x7fU;

	if (bytes[0] < 0x80)
		return (struct leb128){bits, 1};
	bits |= (bytes[1] & 0x7fU) << 7;
	if (bytes[1] < 0x80)
		return (struct leb128){bits, 2};
	if (bytes[2] < 0x80)
		return (struct leb128){bits | (uint64_t)bytes[2] << 14, 3};
	return leb128_read(bytes, LEB128_MAX_BYTES);
}

/* The number as two's complement. */
static ALWAYS_INLINE uint64_t leb128_signed(struct leb128 number)
{
	if (unlikely(number.length - 1 >= LEB128_MAX_BYTES - 1))
		return number.bits;

	uint64_t sign = (uint64_t)1 << (7 * number.length - 1);
	return (number.bits ^ sign) - sign;
}

#define SEVEN_TIMES(length) length, length, length, length, length, length, length

/* The length of the shortest form. */
static ALWAYS_INLINE size_t leb128_length(uint64_t value)
{
	static const uint32_t by_highest_bit[64] = {
		SEVEN_TIMES(1), SEVEN_TIMES(2), SEVEN_TIMES(3), SEVEN_TIMES(4), SEVEN_TIMES(5),
		SEVEN_TIMES(6), SEVEN_TIMES(7), SEVEN_TIMES(8), SEVEN_TIMES(9), 10};

	return by_highest_bit[63U ^ (unsigned)__builtin_clzll(value | 1)];
}

/* An unsigned number that has as many bits as the signed number needs. */
static ALWAYS_INLINE uint64_t leb128_magnitude(int64_t value)
{
	return (uint64_t)value ^ (uint64_t)value << 1;
}

/* These two functions write the shortest form and return its length. */
static inline size_t leb128_write(uint8_t *bytes, uint64_t value)
{
	size_t length = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[length++] = (uint8_t)(value | 0x80);
	bytes[length] = (uint8_t)value;
	return length + 1;
}

static inline size_t leb128_write_signed(uint8_t *bytes, int64_t value)
{
	size_t length = 0;

	for (; value < -0x40 || value >= 0x40; value >>= 7)
		bytes[length++] = (uint8_t)(value | 0x80);
	bytes[length] = (uint8_t)(value & 0x7f);
	return length + 1;
}

#endif

/* Formats numbers several digits at a time. Each call returns the end, and may write past it. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

/* The buffer space that any function here needs. */
#define DIGITS_ROOM 32

#define DIGITS_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define DIGITS_GROUP 100000000U

/* Splits a number under DIGITS_GROUP into one digit a byte, the first in the lowest byte. */
static ALWAYS_INLINE uint64_t digits_split(uint64_t value)
{
	uint64_t fours = value / 10000 | value % 10000 << 32;
	uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x7f0000007f);
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);

	return tens | (twos - 10 * tens) << 8;
}

static ALWAYS_INLINE char *digits_store(char *at, uint64_t characters, unsigned skipped)
{
	uint64_t bytes = htole64(characters >> 8 * skipped);

	memcpy(at, &bytes, sizeof(bytes));
	return at + sizeof(bytes) - skipped;
}

/* All eight digits of a number under DIGITS_GROUP. */
static ALWAYS_INLINE char *digits_group(char *at, uint64_t value)
{
	return digits_store(at, digits_split(value) + DIGITS_EACH_BYTE('0'), 0);
}

/* The length comes from the value, not the digits, so later stores need not wait for them. */
static ALWAYS_INLINE char *digits_first_group(char *at, uint64_t value)
{
	if (value < 10) {
		*at = (char)('0' + value);
		return at + 1;
	}

	int zeros = value < 10000 ? 4 + (value < 1000) + (value < 100)
	                          : (value < 10000000) + (value < 1000000) + (value < 100000);
	return digits_store(at, digits_split(value) + DIGITS_EACH_BYTE('0'), (unsigned)zeros);
}

static ALWAYS_INLINE char *digits_decimal(char *at, uint64_t value)
{
	uint64_t upper = value / DIGITS_GROUP;

	if (!upper)
		return digits_first_group(at, value);
	if (upper < DIGITS_GROUP)
		at = digits_first_group(at, upper);
	else
		at = digits_group(digits_first_group(at, upper / DIGITS_GROUP),
		                  upper % DIGITS_GROUP);
	return digits_group(at, value % DIGITS_GROUP);
}

/* As digits_decimal, but not inlined, for code with many numbers. */
char *digits_format(char *at, uint64_t value);

/* For people: "1,234,567". Unlike the others, this ends the text with a NUL and returns its start.
 */
const char *digits_grouped(char buffer[static DIGITS_ROOM], uint64_t value);

/* As digits_grouped, for an argument of printf. The text lasts to the end of the block. */
#define GROUPED(value) digits_grouped((char[DIGITS_ROOM]){0}, value)

/* Caches the leading digits, which successive timestamps mostly share. All zero is empty. */
struct digits_memo {
	uint64_t lowest; /* the lowest number with these leading digits */
	size_t length;
	char text[DIGITS_ROOM];
};

static ALWAYS_INLINE char *digits_decimal_near(char *at, uint64_t value, struct digits_memo *cache)
{
	if (unlikely(value - cache->lowest >= DIGITS_GROUP || !cache->length)) {
		if (value < DIGITS_GROUP)
			return digits_first_group(at, value);
		cache->lowest = value - value % DIGITS_GROUP;
		cache->length =
			(size_t)(digits_decimal(cache->text, value / DIGITS_GROUP) - cache->text);
	}
	memcpy(at, cache->text, 16);
	return digits_group(at + cache->length, value - cache->lowest);
}

/* The two hexadecimal digits of each byte. */
extern const char digits_pairs[2 * 256 + 1];

/* "0x" and lower-case digits. */
static ALWAYS_INLINE char *digits_hex(char *at, uint64_t value)
{
	unsigned zeros = (unsigned)__builtin_clzll(value | 1) / 4;

	value <<= 4 * zeros;
	at = mempcpy(at, "0x", 2);
#pragma GCC unroll 8
	for (size_t i = 0; i < sizeof(value); i++) {
		/* An address seldom has more than 12 digits. */
		if (i == 6 && zeros >= 4)
			break;
		memcpy(at + 2 * i, digits_pairs + 2 * (value >> (56 - 8 * i) & 255), 2);
	}
	return at + 16 - zeros;
}

#endif

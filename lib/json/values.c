/* Converts single JSON values to numbers, enum values and strings. */
#include "json/values.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/utf8.h"
#include "json/json.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

const char values_no_memory[] = "does not fit in memory";

static const char not_whole[] = "must be a whole number, or a string such as \"0x7f00\"";
static const char too_large[] = "is too large";

/* 1 + the value of each hex digit, and 0 for any other character. */
static const uint8_t digit_values[UCHAR_MAX + 1] = {
	['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, /* to '9' */
	['A'] = 11, 12, 13, 14, 15, 16,              /* to 'F' */
	['a'] = 11, 12, 13, 14, 15, 16,              /* to 'f' */
};

/* Every address of a trace comes through here, and strtoull takes several times as long. */
static ALWAYS_INLINE const char *parse_in_base(const char *text, unsigned base, uint64_t *value)
{
	uint64_t sum = 0;
	bool overflow = false;

	do {
		unsigned digit = digit_values[(unsigned char)*text] - 1U;

		if (digit >= base)
			return not_whole;
		overflow |= __builtin_mul_overflow(sum, base, &sum);
		overflow |= __builtin_add_overflow(sum, digit, &sum);
	} while (*++text);
	*value = overflow ? UINT64_MAX : sum;
	return overflow ? too_large : NULL;
}

static const char *parse_digits(const char *text, uint64_t *value)
{
	bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');

	return hex ? parse_in_base(text + 2, 16, value) : parse_in_base(text, 10, value);
}

static const char *parse_integer(const json_t *json, bool *negative, uint64_t *magnitude)
{
	json_int_t integer = json_integer_value(json);

	if (json_is_string(json)) {
		*negative = json_string_value(json)[0] == '-';
		return parse_digits(json_string_value(json) + *negative, magnitude);
	}
	if (json_is_real(json)) {
		double real = json_real_value(json);

		if (real >= (double)JSON_MAX_EXACT || real <= -(double)JSON_MAX_EXACT)
			return "is too large to be exact; write it as a string of digits";
		integer = (json_int_t)real;
		if ((double)integer != real)
			return "must be a whole number";
	} else if (!json_is_integer(json)) {
		return not_whole;
	}
	*negative = integer < 0;
	*magnitude = *negative ? -(uint64_t)integer : (uint64_t)integer;
	return NULL;
}

const char *values_unsigned(const json_t *json, uint64_t *value)
{
	bool negative;
	const char *why = parse_integer(json, &negative, value);

	return !why && negative && *value ? "must not be negative" : why;
}

const char *values_signed(const json_t *json, int64_t *value)
{
	bool negative;
	uint64_t magnitude;
	const char *why = parse_integer(json, &negative, &magnitude);

	if (why)
		return why;
	*value = (int64_t)(negative ? -magnitude : magnitude);
	return magnitude > (uint64_t)INT64_MAX + negative ? too_large : NULL;
}

const char *values_choice(const json_t *json, const struct enum_entry *table, uint64_t *value)
{
	if (!table || !json_is_string(json))
		return values_unsigned(json, value);

	const struct enum_entry *entry = enum_value(table, json_string_value(json));
	if (!entry)
		return "is none of the words that mlpd-json(5) lists for it";
	*value = entry->value;
	return NULL;
}

const char *values_real(const json_t *json, double *value)
{
	const char *text = json_is_string(json) ? json_string_value(json) : "";
	uint64_t bits = JSON_PLAIN_NAN;

	if (json_is_number(json))
		*value = json_number_value(json);
	else if (strcmp(text + (text[0] == '-'), "Infinity") == 0)
		*value = text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
	else if (strcmp(text, "NaN") == 0 ||
	         (strncmp(text, "NaN:", 4) == 0 && !parse_digits(text + 4, &bits)))
		memcpy(value, &bits, sizeof(bits));
	else
		return "must be a number, \"Infinity\", \"-Infinity\" or \"NaN\"";
	return NULL;
}

/* Whether `text` is `bytes` with U+FFFD for each byte that is not UTF-8. */
static bool is_rendering_of(const char *text, const char *bytes)
{
	while (*bytes) {
		uint32_t character;
		size_t length = utf8_next(bytes, &character);
		const char *shown = character == UTF8_BAD ? UTF8_REPLACEMENT : bytes;
		size_t shown_length = character == UTF8_BAD ? strlen(UTF8_REPLACEMENT) : length;

		if (strncmp(text, shown, shown_length) != 0)
			return false;
		text += shown_length;
		bytes += length;
	}
	return !*text;
}

const char *values_string(const json_t *json, const json_t *hex, struct arena *arena,
                          const char **value)
{
	if (!json_is_string(json))
		return "must be a string";
	if (json_is_string(hex)) {
		const char *pairs = json_string_value(hex);
		size_t length = strspn(pairs, HEX_DIGITS) / 2;
		char *bytes = arena_alloc(arena, length + 1, 1);

		if (!bytes)
			return values_no_memory;
		for (size_t i = 0; i < length; i++)
			bytes[i] = (char)strtoul((char[]){pairs[2 * i], pairs[2 * i + 1], 0}, NULL,
			                         16);
		bytes[length] = '\0';
		*value = bytes;
		if (is_rendering_of(json_string_value(json), bytes))
			return NULL;
	}
	*value = arena_copy(arena, json_string_value(json), json_string_length(json));
	return *value ? NULL : values_no_memory;
}

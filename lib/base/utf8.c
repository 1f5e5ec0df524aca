/* Decodes UTF-8, and finds the characters that are unsafe to print. */
#include "base/utf8.h"

#include <string.h>
#include <wchar.h>

size_t utf8_next(const char *text, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;

	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	*character = UTF8_BAD;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 1;

	size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	uint32_t value = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 1;
		value = value << 6 | (bytes[i] & 0x3fU);
	}
	if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
		return 1;
	*character = value;
	return length;
}

bool utf8_is_printable(uint32_t c)
{
	bool control = c < 0x20 || (c >= 0x7f && c < 0xa0);
	bool separator_or_bidi = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

	return !control && !separator_or_bidi && c != 0xfffe && c != 0xffff && c != UTF8_BAD;
}

int utf8_columns(uint32_t character)
{
	int columns =
		character >= 0x80 && utf8_is_printable(character) ? wcwidth((wchar_t)character) : 1;

	return columns < 0 ? 1 : columns;
}

void utf8_make_printable(char *text)
{
	while (*text) {
		uint32_t character;
		size_t length = utf8_next(text, &character);

		if (!utf8_is_printable(character))
			memset(text, '?', length);
		text += length;
	}
}

/* Decodes the character at *at, and moves past it. */
static uint32_t next_utf16(const uint16_t *units, size_t count, size_t *at)
{
	uint32_t unit = units[(*at)++];

	if (unit >> 10 == 0x36 && *at < count && units[*at] >> 10 == 0x37)
		return 0x10000 + ((unit & 0x3ff) << 10 | (units[(*at)++] & 0x3ffU));
	return !unit || unit >> 11 == 0x1b ? 0xfffd : unit;
}

void utf8_from_utf16(char *text, size_t size, const uint16_t *units, size_t count)
{
	static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};

	for (size_t at = 0; at < count;) {
		uint32_t character = next_utf16(units, count, &at);
		unsigned more = (unsigned)((character >= 0x80) + (character >= 0x800) +
		                           (character >= 0x10000));

		if (size <= more + 1)
			break;
		size -= more + 1;
		*text++ = (char)(leads[more] | character >> 6 * more);
		while (more--)
			*text++ = (char)(0x80 | (character >> 6 * more & 0x3f));
	}
	*text = '\0';
}

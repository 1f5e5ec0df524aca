/* Decodes UTF-8, and finds the characters that are unsafe to print. */
#include "base/utf8.h"

#include <string.h>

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

/* Decodes the names in a trace, which are bytes that are usually UTF-8. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UTF8_BAD UINT32_MAX
#define UTF8_REPLACEMENT "\xef\xbf\xbd"
#define UTF8_BOM "\xef\xbb\xbf"

/* Decodes one character and returns its length. An invalid byte is UTF8_BAD, of length 1. */
size_t utf8_next(const char *text, uint32_t *character);

/* False for UTF8_BAD and for a character that could break a line, an XML file or a terminal. */
bool utf8_is_printable(uint32_t character);

/* How many columns of a terminal the character takes, or its replacement if it is unprintable. */
int utf8_columns(uint32_t character);

/* Overwrites each byte of an unprintable character with a question mark. */
void utf8_make_printable(char *text);

/*
 * Converts as many whole characters as fit, and ends the text with a NUL. A NUL or a lone surrogate
 * becomes U+FFFD. Unlike iconv, this neither allocates nor fails, so the agent can call it.
 */
void utf8_from_utf16(char *text, size_t size, const uint16_t *units, size_t count);

#endif

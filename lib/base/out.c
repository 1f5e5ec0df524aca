/* Grows and drains output buffers, and formats numbers and quoted text into them. */
#include "base/out.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/utf8.h"
#include "base/vec.h"

#define DRAIN_BYTES (64 << 10)

void out_drain(struct out *out)
{
	if (!out->errnum && out->length)
		out->errnum = out->drain(out);
	out->length = 0;
}

bool out_make_room(struct out *out, size_t bytes)
{
	if (out->drain)
		out_drain(out);
	if (out->errnum)
		return false;

	size_t wanted = out->drain && bytes < DRAIN_BYTES ? DRAIN_BYTES : out->length + bytes + 1;
	if (wanted > out->capacity && !vec_grow(&out->data, &out->capacity, wanted, 1))
		out->errnum = ENOMEM;
	return !out->errnum;
}

void out_unsigned(struct out *out, uint64_t value)
{
	char *at = out_begin(out, DIGITS_ROOM);

	if (at)
		out_end(out, digits_decimal(at, value));
}

void out_signed(struct out *out, int64_t value)
{
	if (value < 0)
		out_char(out, '-');
	out_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void out_vformat(struct out *out, const char *format, va_list arguments)
{
	va_list copy;

	va_copy(copy, arguments);
	int length = vsnprintf(NULL, 0, format, copy);
	va_end(copy);
	if (length < 0)
		out->errnum = errno;
	else if (out_room(out, (size_t)length + 1))
		out->length += (size_t)vsnprintf(out->data + out->length, (size_t)length + 1,
		                                 format, arguments);
}

void out_format(struct out *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	out_vformat(out, format, arguments);
	va_end(arguments);
}

void out_hex(struct out *out, uint64_t value)
{
	char *at = out_begin(out, DIGITS_ROOM);

	if (at)
		out_end(out, digits_hex(at, value));
}

void out_hex_byte(struct out *out, uint8_t byte)
{
	out_bytes(out, digits_pairs + 2 * (size_t)byte, 2);
}

static void escape(struct out *out, uint32_t character)
{
	static const char plain[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
	const char *known = character < 0x80 ? strchr(plain, (int)character) : NULL;

	out_char(out, '\\');
	if (known) {
		out_char(out, letters[known - plain]);
		return;
	}
	out_char(out, 'u');
	out_hex_byte(out, (uint8_t)(character >> 8));
	out_hex_byte(out, (uint8_t)character);
}

size_t out_plain_length(const char *text)
{
	size_t length = 0;

	while (text[length] >= ' ' && text[length] <= '~' && text[length] != '"' &&
	       text[length] != '\\')
		length++;
	return length;
}

bool out_quoted(struct out *out, const char *text)
{
	bool exact = true;

	out_char(out, '"');
	for (;;) {
		size_t length = out_plain_length(text);
		uint32_t character;

		out_bytes(out, text, length);
		text += length;
		if (!*text)
			break;
		length = utf8_next(text, &character);
		if (character == UTF8_BAD) {
			out_text(out, UTF8_REPLACEMENT);
			exact = false;
		} else if (length > 1 && utf8_is_printable(character)) {
			out_bytes(out, text, length);
		} else {
			escape(out, character);
		}
		text += length;
	}
	out_char(out, '"');
	return exact;
}

void out_printable(struct out *out, const char *text)
{
	while (*text) {
		uint32_t character;
		size_t plain = out_plain_length(text),
		       length = plain ? plain : utf8_next(text, &character);

		if (plain || utf8_is_printable(character))
			out_bytes(out, text, length);
		else
			out_text(out, UTF8_REPLACEMENT);
		text += length;
	}
}

void out_size(struct out *out, uint64_t bytes)
{
	out_format(out, "%.1f %s", (double)bytes / (bytes < 1000000 ? 1e3 : 1e6),
	           bytes < 1000000 ? "kB" : "MB");
}

void out_shell_word(struct out *out, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789%+,-./:=@_";

	if (*word && !word[strspn(word, plain)]) {
		out_text(out, word);
		return;
	}
	out_char(out, '\'');
	for (; *word; word++)
		if (*word == '\'')
			out_text(out, "'\\''");
		else
			out_char(out, *word);
	out_char(out, '\'');
}

void out_shell_path(struct out *out, const char *path)
{
	out_text(out, *path == '-' ? "./" : "");
	out_shell_word(out, path);
}

const char *out_string(struct out *out)
{
	if (out->errnum || !out_room(out, 1))
		return "";
	out->data[out->length] = '\0';
	return out->data;
}

void out_free(struct out *out)
{
	free(out->data);
	*out = (struct out){0};
}

/*
 * Buffered output of bytes, numbers and quoted text. A failure is sticky, so that callers write
 * freely and look at `errnum` once. All zero is an empty buffer that grows in memory.
 */
#ifndef BASE_OUT_H
#define BASE_OUT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

struct out {
	char *data;
	size_t length, capacity;
	int errnum;
	/* If set, writes the bytes out when the buffer is full. Returns 0 or an errno value. */
	int (*drain)(struct out *out);
};

bool out_make_room(struct out *out, size_t bytes);

/* True if `bytes` bytes can be stored at data + length. */
static inline bool out_room(struct out *out, size_t bytes)
{
	return bytes < out->capacity - out->length || out_make_room(out, bytes);
}

/* Reserves room for several writes at once; NULL on failure. Call out_end after the writes. */
static inline char *out_begin(struct out *out, size_t most_bytes)
{
	return out_room(out, most_bytes) ? out->data + out->length : NULL;
}

static inline void out_end(struct out *out, const char *end)
{
	out->length = (size_t)(end - out->data);
}

static inline void out_bytes(struct out *out, const void *bytes, size_t length)
{
	if (out_room(out, length)) {
		memcpy(out->data + out->length, bytes, length);
		out->length += length;
	}
}

static inline void out_text(struct out *out, const char *text)
{
	out_bytes(out, text, strlen(text));
}

static inline void out_char(struct out *out, char c)
{
	out_bytes(out, &c, 1);
}

void out_unsigned(struct out *out, uint64_t value);
void out_signed(struct out *out, int64_t value);

/* As printf and vprintf. */
void out_format(struct out *out, const char *format, ...) PRINTF_LIKE(2, 3);
void out_vformat(struct out *out, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* A size for people, such as "12.3 kB" or "4.5 MB". */
void out_size(struct out *out, uint64_t bytes);

/* "0x" and lower-case digits. */
void out_hex(struct out *out, uint64_t value);

/* Two lower-case hexadecimal digits, without "0x". */
void out_hex_byte(struct out *out, uint8_t byte);

/* The length of the leading ASCII that out_quoted and out_printable copy unchanged. */
size_t out_plain_length(const char *text);

/* A JSON string that is also safe on a terminal. False if bad UTF-8 had to become U+FFFD. */
bool out_quoted(struct out *out, const char *text);

/* The text with U+FFFD for each unprintable character. */
void out_printable(struct out *out, const char *text);

/* The word, quoted for a shell if necessary. */
void out_shell_word(struct out *out, const char *word);

/* As out_shell_word, for a file's name: one that looks like an option gets "./" before it. */
void out_shell_path(struct out *out, const char *path);

/* Ends a buffer in memory with a NUL and returns it; "" after a failure. */
const char *out_string(struct out *out);

/* Calls drain now. */
void out_drain(struct out *out);

void out_free(struct out *out);

#endif

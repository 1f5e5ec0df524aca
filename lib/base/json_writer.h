/*
 * Writes JSON as a stream, placing the commas and closing brackets. Each `key` names a member of an
 * object and must need no escapes; it is NULL for an item of an array and for the document itself.
 */
#ifndef BASE_JSON_WRITER_H
#define BASE_JSON_WRITER_H

#include "base/digits.h"
#include "base/out.h"

/* Set `out` and clear the rest. Write errors stay in `out`. */
struct json_writer {
	struct out *out;
	uint64_t open_arrays; /* a bit for each of up to 64 open brackets, the innermost lowest */
	bool needs_comma;
	bool new_line; /* set by the caller to start the next value on a new line */
};

/* Starts a value, and reserves `bytes` for its text. Returns where the text goes, or NULL. */
static ALWAYS_INLINE char *json_begin(struct json_writer *json, const char *key, size_t bytes)
{
	size_t length = key ? strlen(key) : 0;
	char *at = out_begin(json->out, strlen(",\n\"\":") + length + bytes);

	if (at && json->needs_comma)
		*at++ = ',';
	if (at && json->new_line)
		*at++ = '\n';
	if (at && key) {
		*at++ = '"';
		at = mempcpy(mempcpy(at, key, length), "\":", 2);
	}
	json->needs_comma = true;
	json->new_line = false;
	return at;
}

/* Starts a value, and returns the stream to which the caller must write the value's text. */
static ALWAYS_INLINE struct out *json_put(struct json_writer *json, const char *key)
{
	char *at = json_begin(json, key, 0);

	if (at)
		out_end(json->out, at);
	return json->out;
}

static ALWAYS_INLINE void json_put_number(struct json_writer *json, const char *key, uint64_t value)
{
	char *at = json_begin(json, key, DIGITS_ROOM);

	if (at)
		out_end(json->out, digits_format(at, value));
}

/* Opens an object or an array: `bracket` is '{' or '['. */
static ALWAYS_INLINE void json_open(struct json_writer *json, const char *key, char bracket)
{
	out_char(json_put(json, key), bracket);
	json->open_arrays = json->open_arrays << 1 | (bracket == '[');
	json->needs_comma = false;
}

static ALWAYS_INLINE void json_close(struct json_writer *json)
{
	out_char(json->out, json->open_arrays & 1 ? ']' : '}');
	json->open_arrays >>= 1;
	json->needs_comma = true;
	json->new_line = false;
}

/* As json_open, on a new line. */
static ALWAYS_INLINE void json_open_line(struct json_writer *json, const char *key, char bracket)
{
	json->new_line = true;
	json_open(json, key, bracket);
}

#define json_put_string(json, key, text) out_quoted(json_put(json, key), text)
#define json_put_bool(json, key, value) out_text(json_put(json, key), (value) ? "true" : "false")

#endif

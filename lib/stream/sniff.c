/* Recognises traces, and the files that are often mistaken for traces, by their first bytes. */
#include "stream/sniff.h"

#include "base/error.h"
#include "base/utf8.h"
#include "wire/kinds.h"

#define SNIFF_BYTES 512
#define A_PROGRAM "is a program, not a trace: mlpd-record runs one and records it"

static const struct {
	const char *magic, *message;
} lookalikes[] = {
	{"version https://git-lfs", "is a Git LFS pointer, not the trace itself: run git lfs pull"},
	{GZIP_MAGIC, "is gzipped twice: unpack it once with gunzip"},
	{"PK\3\4", "is a zip archive: unpack it with unzip"},
	{"\3757zXZ", "is compressed with xz: unpack it with xz -d"},
	{"\x28\xb5\x2f\xfd", "is compressed with zstd: unpack it with zstd -d"},
	{"BZh", "is compressed with bzip2: unpack it with bzip2 -d"},
	{"\xff\xfe", "is UTF-16 or UTF-32 text: JSON Lines must be saved as UTF-8"},
	{"\xfe\xff", "is UTF-16 text: JSON Lines must be saved as UTF-8"},
	{BUFFER_MAGIC, "begins with a buffer: the trace's file header is missing"},
	{"MZ", A_PROGRAM},
	{"\177ELF", A_PROGRAM},
};

/* How the JSON of mlpd-to-chrome, mlpd-stack, mlpd-report and mlpd-heap begins. */
static const char *const results[] = {"{\"traceEvents\":[", "{\"$schema\":\"https://www.speed",
                                      "{\n \"mlpd_report\"", "{\"snapshot\":{\"meta\"",
                                      "{\"schema\":1,\n"};

static const char *describe(const uint8_t *bytes, size_t length)
{
	if (length > 262 && memcmp(bytes + 257, "ustar", 5) == 0)
		return "is a tar archive: unpack it with tar -x";
	if (length > 3 && ((bytes[0] == '{' && !bytes[1]) || (!bytes[0] && bytes[1] == '{')))
		return "is UTF-16 text: JSON Lines must be saved as UTF-8";
	for (size_t i = 0; i < length; i++)
		if (bytes[i] < ' ' && (!bytes[i] || !strchr("\t\n\r\f\33", bytes[i])))
			return "is not a trace: it begins with neither MLPD's magic nor JSON Lines";
	return "is text, but not a trace: JSON Lines begins with '{'";
}

int sniff_no_header(struct input_window *input, struct mlpd_error *error)
{
	size_t length = input_window_fill(input, 0);

	if (input_window_take_failure(input, error) == 0)
		return error_set(error, MLPD_ERROR_NOT_A_TRACE, input->offset + length, "%s",
		                 input->offset + length ? "the file header is cut short"
		                                        : "is empty, not a trace");
	if (error && error_is_passable(error))
		error->code = MLPD_ERROR_NOT_A_TRACE;
	return -1;
}

/* Skips a byte order mark and white space. Blank text counts as JSON, for a better message. */
static bool is_json(struct input_window *input)
{
	size_t i = input_window_begins(input, UTF8_BOM) ? strlen(UTF8_BOM) : 0;

	for (; i < SNIFF_BYTES && input_window_fill(input, i + 2) > i; i++) {
		const uint8_t *bytes = input_window_bytes(input) + i;

		if (!bytes[0] || !strchr(" \t\r\n", bytes[0]))
			return (bytes[0] == '{' || bytes[0] == '[') &&
			       (input_window_fill(input, 0) == i + 1 || bytes[1]);
	}
	return true;
}

static enum form refuse(const char *message, struct mlpd_error *error)
{
	error_set(error, MLPD_ERROR_NOT_A_TRACE, 0, "%s", message);
	return FORM_UNKNOWN;
}

enum form sniff_form(struct input_window *input, struct mlpd_error *error)
{
	input_window_enter_gzip(input);

	size_t length = input_window_fill(input, MAGIC_BYTES);
	if (!length) {
		sniff_no_header(input, error);
		return FORM_UNKNOWN;
	}
	if (memcmp(input_window_bytes(input), FILE_MAGIC,
	           length < MAGIC_BYTES ? length : MAGIC_BYTES) == 0)
		return FORM_MLPD;
	for (size_t i = 0; i < COUNT_OF(results); i++)
		if (input_window_begins(input, results[i]))
			return refuse(
				"is the result of a tool, not a trace: give the trace that it was made from",
				error);
	if (is_json(input))
		return FORM_JSONL;
	length = input_window_fill(input, SNIFF_BYTES);
	for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
		if (input_window_begins(input, lookalikes[i].magic))
			return refuse(lookalikes[i].message, error);
	return refuse(
		describe(input_window_bytes(input), length < SNIFF_BYTES ? length : SNIFF_BYTES),
		error);
}

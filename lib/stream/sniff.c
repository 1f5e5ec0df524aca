/* Recognises traces, and the files that are often mistaken for traces, by their first bytes. */
#include "stream/sniff.h"

#include "base/error.h"
#include "base/utf8.h"
#include "wire/kinds.h"

#define SNIFF_BYTES 512
#define A_PROGRAM "is a program, not a trace: mlpd-record runs one and records it"
#define A_RESULT "is the result of a tool, not a trace: give the trace that it was made from"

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

/* Says what the input is, given that it is no trace. */
static const char *describe(struct input_window *input)
{
	size_t available = input_window_fill(input, SNIFF_BYTES);

	for (size_t i = 0; i < COUNT_OF(lookalikes); i++)
		if (input_window_has(input, 0, lookalikes[i].magic))
			return lookalikes[i].message;

	const uint8_t *bytes = input_window_bytes(input);
	size_t length = MIN(available, SNIFF_BYTES);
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
	size_t length = input_window_available(input);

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
	size_t i = input_window_has(input, 0, UTF8_BOM) ? strlen(UTF8_BOM) : 0;

	for (; i < SNIFF_BYTES && input_window_fill(input, i + 2) > i; i++) {
		const uint8_t *bytes = input_window_bytes(input) + i;

		if (!bytes[0] || !strchr(" \t\r\n", bytes[0]))
			return (bytes[0] == '{' || bytes[0] == '[') &&
			       (input_window_available(input) == i + 1 || bytes[1]);
	}
	return true;
}

int sniff_form(struct input_window *input, enum form *form, struct mlpd_error *error)
{
	input_window_enter_gzip(input);

	size_t length = input_window_fill(input, MAGIC_BYTES);
	if (!length)
		return sniff_no_header(input, error);

	bool is_mlpd = memcmp(input_window_bytes(input), FILE_MAGIC, MIN(length, MAGIC_BYTES)) == 0;
	for (size_t i = 0; !is_mlpd && i < COUNT_OF(results); i++)
		if (input_window_has(input, 0, results[i]))
			return error_set(error, MLPD_ERROR_NOT_A_TRACE, 0, A_RESULT);
	if (!is_mlpd && !is_json(input))
		return error_set(error, MLPD_ERROR_NOT_A_TRACE, 0, "%s", describe(input));
	if (is_mlpd)
		input_window_inflate_ahead(input);
	*form = is_mlpd ? FORM_MLPD : FORM_JSONL;
	return 0;
}

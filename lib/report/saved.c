/* Writes a report as JSON, and tells a saved report from other input. */
#include "report/saved.h"

#include <errno.h>

#include "base/error.h"
#include "base/utf8.h"
#include "stream/input_window.h"

#define SNIFF_BYTES 64

static int put_bytes(const char *bytes, size_t length, void *out)
{
	out_bytes(out, bytes, length);
	return 0;
}

void saved_write(const json_t *root, struct out *out)
{
	if (json_dump_callback(root, put_bytes, out, JSON_INDENT(1)) < 0)
		out->errnum = ENOMEM;
	out_char(out, '\n');
}

static size_t read_bytes(void *bytes, size_t capacity, void *input)
{
	size_t length = input_window_fill(input, capacity);

	length = MIN(length, capacity);
	if (length)
		memcpy(bytes, input_window_bytes(input), length);
	input_window_skip(input, length);
	return length;
}

/* A JSON Lines trace also begins with an object, so only parsing can identify a report. */
static int parse(struct input_window *input, json_t **root, struct mlpd_error *error)
{
	static const char key[] = "\"" REPORT_KEY "\"";
	json_error_t why;

	input_window_enter_gzip(input);
	if (input_window_has(input, 0, UTF8_BOM))
		input_window_skip(input, strlen(UTF8_BOM));

	size_t length = input_window_fill(input, SNIFF_BYTES);
	bool has_key = length && memmem(input_window_bytes(input), MIN(length, SNIFF_BYTES), key,
	                                strlen(key));
	if (!input_window_has(input, 0, "{"))
		return 0;
	*root = json_load_callback(read_bytes, input, JSON_DISABLE_EOF_CHECK, &why);
	if (!*root && has_key)
		return error_set(error, MLPD_ERROR_JSON, 0, "line %d: a damaged report: %s",
		                 why.line, why.text);
	if (!json_object_get(*root, REPORT_KEY))
		return 0;
	if (number_at(*root, REPORT_KEY) != REPORT_SCHEMA)
		return error_set(error, MLPD_ERROR_VERSION, 0,
		                 "a report of another schema than %d; save it again",
		                 REPORT_SCHEMA);
	return 1;
}

int saved_read(int fd, json_t **root, struct mlpd_error *error)
{
	struct mlpd_reader_options options = {.size = sizeof(options)};
	struct input_window input = {0};

	*root = NULL;
	if (raw_input_open_fd(&input.raw, fd, &options, error) < 0)
		return -1;

	int result = parse(&input, root, error);
	if (input.failure.code == MLPD_ERROR_MEMORY || input.failure.code == MLPD_ERROR_SYSTEM)
		result = input_window_take_failure(&input, error);
	input_window_close(&input);
	if (result <= 0) {
		json_decref(*root);
		*root = NULL;
	}
	return result;
}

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

static size_t take_bytes(void *bytes, size_t capacity, void *source)
{
	size_t length = source_fill(source, capacity);

	length = length < capacity ? length : capacity;
	if (length)
		memcpy(bytes, source_bytes(source), length);
	source_skip(source, length);
	return length;
}

/* The first line of JSON Lines is an object too, so only a parse can tell. */
static int parse(struct source *source, json_t **root, struct mlpd_error *error)
{
	static const char key[] = "\"" REPORT_KEY "\"";
	json_error_t why;

	source_enter_gzip(source);
	if (source_begins(source, UTF8_BOM))
		source_skip(source, strlen(UTF8_BOM));

	size_t length = source_fill(source, SNIFF_BYTES);
	bool has_key =
		length && memmem(source_bytes(source), length < SNIFF_BYTES ? length : SNIFF_BYTES,
	                         key, strlen(key));
	if (!source_begins(source, "{"))
		return 0;
	*root = json_load_callback(take_bytes, source, JSON_DISABLE_EOF_CHECK, &why);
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
	struct source source = {0};

	*root = NULL;
	if (origin_open_fd(&source.origin, fd, &options, error) < 0)
		return -1;

	int result = parse(&source, root, error);
	if (source.failure.code == MLPD_ERROR_MEMORY || source.failure.code == MLPD_ERROR_SYSTEM)
		result = source_take_failure(&source, error);
	source_close(&source);
	if (result <= 0) {
		json_decref(*root);
		*root = NULL;
	}
	return result;
}

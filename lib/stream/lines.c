/* Splits JSON Lines input into lines, and hands them to the parser. */
#include "stream/lines.h"

#include "base/error.h"
#include "base/utf8.h"
#include "stream/sniff.h"
#include "wire/kinds.h"

/* Returns the length up to a CR, an LF or the end, or more than the limit. */
static size_t find_line(struct input_window *input)
{
	size_t length = 0, available;

	while (length <= MLPD_MAX_BUFFER_BYTES &&
	       (available = input_window_fill(input, length + 1)) > length) {
		const uint8_t *bytes = input_window_bytes(input);

		for (; length < available; length++)
			if (bytes[length] == '\n' || bytes[length] == '\r')
				return length;
	}
	return length;
}

/* Joined files can each bring a byte order mark. */
static const char *trim(const char *line, size_t *length)
{
	size_t mark = strlen(UTF8_BOM);

	if (*length >= mark && memcmp(line, UTF8_BOM, mark) == 0) {
		line += mark;
		*length -= mark;
	}
	while (*length && (line[*length - 1] == ' ' || line[*length - 1] == '\t'))
		--*length;
	return line;
}

static int end_of_input(const struct lines *lines, struct input_window *input,
                        struct mlpd_error *error)
{
	if (lines->parser.dialect.data_version)
		return input_window_take_failure(input, error);
	if (input->failure.code)
		return sniff_no_header(input, error);
	return error_set(error, MLPD_ERROR_NOT_A_TRACE, 0, "is empty but for blank lines");
}

static int parse(struct lines *lines, struct input_window *input, const char *line, size_t length,
                 bool complete, struct mlpd_event *event, struct mlpd_error *error)
{
	arena_reset(&lines->parser.arena);
	if (parse_line(&lines->parser, line, length, event, error) == 0)
		return 1;
	if (!complete && input->failure.code)
		return end_of_input(lines, input, error);
	if (error->code != MLPD_ERROR_CUT)
		return -1;
	if (complete || !lines->parser.dialect.data_version) {
		error->code = MLPD_ERROR_JSON;
		return -1;
	}
	return error_set(error, MLPD_ERROR_CUT, 0, "the last line is cut short");
}

static bool take_from_pool(struct lines *lines, struct input_window *input,
                           struct mlpd_event *event)
{
	if (!lines->pool && lines->parser.dialect.data_version)
		lines->pool = line_pool_create(input);
	while (lines->pool && line_pool_next(lines->pool, &lines->parser, input, event)) {
		lines->number++;
		if (event->kind)
			return true;
	}
	return false;
}

int lines_next(struct lines *lines, struct input_window *input, struct mlpd_event *event,
               struct mlpd_error *error)
{
	int result = 0;

	while (!result) {
		if (lines->after_cr && input_window_has(input, 0, "\n"))
			input_window_skip(input, 1);
		lines->after_cr = false;
		if (take_from_pool(lines, input, event))
			return 1;
		input_window_enter_gzip(input);
		if (input_window_has(input, 0, FILE_MAGIC))
			return 0;

		uint64_t offset = input->offset;
		size_t length = find_line(input), trimmed = length;
		bool complete = length < input_window_available(input); /* a CR or an LF follows */
		if (!length && !complete)
			return end_of_input(lines, input, error);

		const char *raw = (const char *)input_window_bytes(input),
			   *line = trim(raw, &trimmed);
		lines->number++;
		lines->after_cr = complete && raw[length] == '\r';
		input_window_skip(input, complete ? length + 1 : length);
		if (length > MLPD_MAX_BUFFER_BYTES)
			result = error_set(error, MLPD_ERROR_LIMIT, 0,
			                   "the line is past the limit of 256 MiB");
		else if (trimmed)
			result = parse(lines, input, line, trimmed, complete, event, error);
		if (result < 0) {
			error->offset = offset;
			error->line = lines->number;
		}
	}
	return result;
}

void lines_free(struct lines *lines)
{
	line_pool_free(lines->pool);
	arena_free(&lines->parser.arena);
	*lines = (struct lines){0};
}

/* Refills the input window from plain or gzipped input. */
#include "stream/input_window.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/pool.h"

static size_t end_without_memory(struct input_window *input)
{
	error_memory(&input->failure);
	input->ended = true;
	return 0;
}

/* Reads into the space after the window's bytes, and returns how many: perhaps 0. */
static size_t read_more(struct input_window *input)
{
	/* Moving no more than was skipped keeps the cost linear, however far callers look ahead. */
	if (input->start && input->start >= input_window_available(input)) {
		input->bytes.count = input_window_available(input);
		memmove(input->bytes.items, input_window_bytes(input), input->bytes.count);
		input->start = 0;
	}
	if (!vec_reserve(&input->bytes, input->bytes.count + READ_BYTES))
		return end_without_memory(input);

	uint8_t *room = input->bytes.items + input->bytes.count;
	if (input->gunzip.active) {
		size_t inflated = gunzip_read(&input->gunzip, room, &input->failure);

		input->inflated_end = input->offset + input_window_available(input) + inflated;
		return inflated;
	}

	ssize_t got = (ssize_t)gunzip_read_trailing(&input->gunzip, room);
	if (!got)
		got = raw_input_read(&input->raw, room, READ_BYTES, &input->failure);
	input->ended = got <= 0;
	return input->ended ? 0 : (size_t)got;
}

size_t input_window_fill(struct input_window *input, size_t wanted)
{
	while (input_window_available(input) < wanted && !input->ended) {
		size_t got = read_more(input);

		input->bytes.count += got;
		if (input->failure.code)
			input->ended = true;
	}
	return input_window_available(input);
}

unsigned input_window_spare_threads(const struct input_window *input)
{
	const struct mlpd_reader_options *options = &input->raw.options;
	unsigned running = 1 + (input->on_thread ? 1U : 0U) + (input->gunzip.thread ? 1U : 0U);

	if (options->wait || options->jobs <= running)
		return 0;
	return (unsigned)MIN(options->jobs, POOL_MAX_JOBS) - running;
}

bool input_window_enter_gzip(struct input_window *input)
{
	if (!input_window_has(input, 0, GZIP_MAGIC) || input->offset < input->inflated_end ||
	    input->failure.code)
		return false;

	/* The window's bytes were read as plain input, so hand them to the inflater. */
	if (!gunzip_begin(&input->gunzip, &input->raw, input_window_bytes(input),
	                  input_window_available(input)))
		return end_without_memory(input);
	input->bytes.count = input->start;
	input->ended = false;
	return true;
}

void input_window_inflate_ahead(struct input_window *input)
{
	if (input->gunzip.active && !input->gunzip.thread && input_window_allows_thread(input))
		gunzip_run_ahead(&input->gunzip);
}

int input_window_take_failure(struct input_window *input, struct mlpd_error *error)
{
	if (!input->failure.code)
		return 0;
	if (error) {
		*error = input->failure;
		error->offset = input->offset + input_window_available(input);
	}
	input->failure.code = 0;
	return -1;
}

int input_window_check_memory(const struct input_window *input, struct mlpd_error *error)
{
	return input->failure.code == MLPD_ERROR_MEMORY ? error_memory(error) : -1;
}

int input_window_rewind(struct input_window *input, struct mlpd_error *error)
{
	gunzip_free(&input->gunzip);
	free(input->bytes.items);

	int result = raw_input_rewind(&input->raw, error);
	*input = (struct input_window){.raw = input->raw};
	return result;
}

void input_window_close(struct input_window *input)
{
	gunzip_free(&input->gunzip);
	free(input->bytes.items);
	raw_input_close(&input->raw);
}

#include "stream/input_window.h"

#include <stdlib.h>

#include "base/error.h"

static size_t end_without_memory(struct source *source)
{
	error_memory(&source->failure);
	source->ended = true;
	return 0;
}

static size_t read_gzip(struct source *source, uint8_t *bytes)
{
	size_t got = gunzip_read(&source->gunzip, bytes, &source->failure);

	source->inflated_end = source->offset + source_available(source) + got;
	return got;
}

static size_t read_plain(struct source *source, uint8_t *bytes)
{
	ssize_t got = (ssize_t)gunzip_give_back(&source->gunzip, bytes);

	if (!got)
		got = origin_read(&source->origin, bytes, READ_BYTES, &source->failure);
	source->ended = got <= 0;
	return source->ended ? 0 : (size_t)got;
}

/* Adds some bytes to the window, or perhaps none. */
static size_t read_more(struct source *source)
{
	/* Moving no more than was skipped keeps the cost linear, however far callers look ahead. */
	if (source->start && source->start >= source_available(source)) {
		source->window.count = source_available(source);
		memmove(source->window.items, source_bytes(source), source->window.count);
		source->start = 0;
	}
	if (!vec_reserve(&source->window, source->window.count + READ_BYTES))
		return end_without_memory(source);

	uint8_t *room = source->window.items + source->window.count;
	return (source->gunzip.active ? read_gzip : read_plain)(source, room);
}

size_t source_fill(struct source *source, size_t wanted)
{
	while (source_available(source) < wanted && !source->ended) {
		size_t got = read_more(source);

		source->window.count += got;
		if (source->failure.code)
			source->ended = true;
	}
	return source_available(source);
}

bool source_allows_thread(const struct source *source)
{
	const struct mlpd_reader_options *options = &source->origin.options;

	return !options->wait && options->jobs > 1U + source->on_thread + !!source->gunzip.thread;
}

bool source_enter_gzip(struct source *source)
{
	if (!source_begins(source, GZIP_MAGIC) || source->offset < source->inflated_end ||
	    source->failure.code)
		return false;

	/* What is in the window was taken for plain bytes: give it back. */
	if (!gunzip_begin(&source->gunzip, &source->origin, source_bytes(source),
	                  source_available(source)))
		return end_without_memory(source);
	if (source_allows_thread(source))
		gunzip_run_ahead(&source->gunzip);
	source->window.count = source->start;
	source->ended = false;
	return true;
}

int source_take_failure(struct source *source, struct mlpd_error *error)
{
	if (!source->failure.code)
		return 0;
	if (error) {
		*error = source->failure;
		error->offset = source->offset + source_available(source);
	}
	source->failure.code = 0;
	return -1;
}

int source_blame(const struct source *source, struct mlpd_error *error)
{
	return source->failure.code == MLPD_ERROR_MEMORY ? error_memory(error) : -1;
}

int source_rewind(struct source *source, struct mlpd_error *error)
{
	gunzip_free(&source->gunzip);
	free(source->window.items);
	*source = (struct source){.origin = source->origin};
	return origin_rewind(&source->origin, error);
}

void source_close(struct source *source)
{
	gunzip_free(&source->gunzip);
	free(source->window.items);
	origin_close(&source->origin);
}

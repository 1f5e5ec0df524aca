#include "stream/source.h"

#include <stdlib.h>

#include "base/error.h"

#define READ_BYTES (128U << 10)

static size_t end_without_memory(struct source *source)
{
	error_memory(&source->failure);
	source->ended = true;
	return 0;
}

static size_t read_origin(struct source *source, uint8_t *bytes, size_t capacity)
{
	ssize_t got = origin_read(&source->origin, bytes, capacity, &source->failure);

	return got < 0 ? 0 : (size_t)got;
}

/* Tops up zlib's input to `wanted` bytes. False if there are not that many. */
static bool fill_packed(struct source *source, size_t wanted)
{
	z_stream *z = &source->zlib;

	while (z->avail_in < wanted) {
		memmove(source->packed.items, z->next_in, z->avail_in);
		z->next_in = source->packed.items;

		size_t got = read_origin(source, z->next_in + z->avail_in, READ_BYTES);
		if (!got)
			return false;
		z->avail_in += (uInt)got;
	}
	return true;
}

/* After a member may come padding, another member, or a plain file that was joined on. */
static void next_member(struct source *source)
{
	z_stream *z = &source->zlib;

	while (fill_packed(source, 1) && *z->next_in == 0) {
		z->next_in++;
		z->avail_in--;
	}
	fill_packed(source, 2);
	source->between_members = false;
	source->inflating =
		z->avail_in && memcmp(z->next_in, GZIP_MAGIC, z->avail_in < 2 ? 1 : 2) == 0;
	inflateReset(z);
}

static size_t read_gzip(struct source *source, uint8_t *bytes, size_t capacity)
{
	z_stream *z = &source->zlib;

	z->next_out = bytes;
	z->avail_out = (uInt)capacity;

	int status = inflate(z, Z_NO_FLUSH);
	size_t got = capacity - z->avail_out;
	source->inflated_end = source->offset + source_available(source) + got;
	if (status == Z_STREAM_END) {
		source->between_members = true;
	} else if (status == Z_MEM_ERROR) {
		error_memory(&source->failure);
	} else if (status != Z_OK && status != Z_BUF_ERROR) {
		const char *why = z->msg ? z->msg : "bad data";

		error_set(&source->failure, MLPD_ERROR_DAMAGED, source->inflated_end,
		          strstr(why, "check") ? "bad gzip checksum (%s): events may be wrong"
		                               : "damaged gzip data (%s): the rest cannot be read",
		          why);
	} else if (!got && !fill_packed(source, 1) && !source->failure.code) {
		error_set(&source->failure, MLPD_ERROR_CUT, source->inflated_end,
		          "the gzip stream is cut short");
	}
	return got;
}

static size_t read_plain(struct source *source, uint8_t *bytes, size_t capacity)
{
	z_stream *z = &source->zlib;
	size_t got = z->avail_in < capacity ? z->avail_in : capacity;

	if (got) {
		memcpy(bytes, z->next_in, got);
		z->next_in += got;
		z->avail_in -= (uInt)got;
		return got;
	}
	got = read_origin(source, bytes, capacity);
	source->ended = !got;
	return got;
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
	if (source->between_members)
		next_member(source);
	if (source->failure.code)
		return 0;
	return (source->inflating ? read_gzip : read_plain)(source, room, READ_BYTES);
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

bool source_enter_gzip(struct source *source)
{
	z_stream *z = &source->zlib;

	if (!source_begins(source, GZIP_MAGIC) || source->offset < source->inflated_end ||
	    source->failure.code)
		return false;

	/* What is in the window was taken for plain bytes: give it back. */
	size_t length = source_available(source), pending = z->avail_in;
	size_t pending_at = pending ? (size_t)(z->next_in - source->packed.items) : 0;
	if (!vec_reserve(&source->packed, length + pending + READ_BYTES + 2) ||
	    (source->zlib_ready ? inflateReset(z) : inflateInit2(z, MAX_WBITS + 16)) != Z_OK)
		return end_without_memory(source);
	memmove(source->packed.items + length, source->packed.items + pending_at, pending);
	memcpy(source->packed.items, source_bytes(source), length);
	z->next_in = source->packed.items;
	z->avail_in = (uInt)(length + pending);
	source->window.count = source->start;
	source->zlib_ready = source->inflating = true;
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

static void release(struct source *source)
{
	if (source->zlib_ready)
		inflateEnd(&source->zlib);
	free(source->window.items);
	free(source->packed.items);
}

int source_rewind(struct source *source, struct mlpd_error *error)
{
	if (origin_rewind(&source->origin, error) < 0)
		return -1;
	release(source);
	*source = (struct source){.origin = source->origin};
	return 0;
}

void source_close(struct source *source)
{
	release(source);
	origin_close(&source->origin);
}

/* Writes a drain's bytes through a sink, and flushes it after each complete round. */
#include "ring/fd_output.h"

#include "base/error.h"
#include "ring/ring.h"

static void put_bytes(struct drain_output *output, const uint8_t *bytes, size_t length)
{
	struct fd_output *file = (struct fd_output *)output;

	file->unflushed = true;
	sink_put(&file->sink, bytes, length);
}

static void put_buffer(struct drain_output *output, struct drain_buffer buffer)
{
	put_bytes(output, buffer.head, BUFFER_HEADER_BYTES);
	put_bytes(output, buffer.payload, buffer.length);
}

static int end_round(struct drain_output *output, struct drain_round round,
                     struct mlpd_error *error)
{
	struct fd_output *file = (struct fd_output *)output;

	/* Each flush ends a gzip member, so that the file is valid until more is written. */
	if (round.is_complete && file->unflushed) {
		sink_finish(&file->sink, NULL);
		file->unflushed = false;
	}
	return sink_check(&file->sink, error);
}

int fd_output_open(struct fd_output *file, int fd, bool gzip, struct mlpd_error *error)
{
	*file = (struct fd_output){.output = {put_bytes, put_buffer, end_round, DRAIN_NEVER}};
	/* Compression must be fast, since the program waits for a drain that falls behind. */
	if (sink_open(&file->sink, fd, gzip ? GZIP_FASTEST : GZIP_NONE, 1, error) < 0)
		return -1;
	return out_room(&file->sink.out, 2 * (size_t)RING_LARGE_BYTES) ? 0 : error_memory(error);
}

void fd_output_free(struct fd_output *file)
{
	sink_free(&file->sink);
}

#include "stream/sink.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.h"

#define DIRECT_BYTES (16U << 10)

int sink_write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = write(fd, (const char *)bytes + done, length - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1);
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

static int deflate_to_fd(struct sink *sink, size_t length, int flush)
{
	uint8_t packed[32 << 10];
	int errnum = 0;

	sink->zlib.next_in = (uint8_t *)sink->out.data;
	sink->zlib.avail_in = (uInt)length;
	do {
		sink->zlib.next_out = packed;
		sink->zlib.avail_out = sizeof(packed);
		deflate(&sink->zlib, flush);
		errnum = sink_write_all(sink->fd, packed, sizeof(packed) - sink->zlib.avail_out);
	} while (!errnum && sink->zlib.avail_out == 0);
	return errnum;
}

static int drain(struct out *out)
{
	struct sink *sink = (struct sink *)out;

	return sink->gzip ? deflate_to_fd(sink, out->length, Z_NO_FLUSH)
	                  : sink_write_all(sink->fd, out->data, out->length);
}

int sink_open(struct sink *sink, int fd, bool gzip, struct mlpd_error *error)
{
	*sink = (struct sink){.out.drain = drain, .fd = fd};
	if (gzip && deflateInit2(&sink->zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8,
	                         Z_DEFAULT_STRATEGY) != Z_OK)
		return error_memory(error);
	sink->gzip = gzip;
	return 0;
}

void sink_put(struct sink *sink, const void *bytes, size_t length)
{
	struct out *out = &sink->out;

	if (sink->gzip || length < DIRECT_BYTES) {
		if (length)
			out_bytes(out, bytes, length);
		return;
	}
	out_drain(out);
	if (!out->errnum)
		out->errnum = sink_write_all(sink->fd, bytes, length);
}

int sink_check(const struct sink *sink, struct mlpd_error *error)
{
	return sink->out.errnum ? error_system(error, sink->out.errnum, "cannot write") : 0;
}

static int push(struct sink *sink, int flush, struct mlpd_error *error)
{
	out_drain(&sink->out);
	if (sink->gzip && !sink->out.errnum)
		sink->out.errnum = deflate_to_fd(sink, 0, flush);
	return sink_check(sink, error);
}

int sink_flush(struct sink *sink, struct mlpd_error *error)
{
	return push(sink, Z_SYNC_FLUSH, error);
}

int sink_finish(struct sink *sink, struct mlpd_error *error)
{
	return push(sink, Z_FINISH, error);
}

void sink_free(struct sink *sink)
{
	if (sink->gzip)
		deflateEnd(&sink->zlib);
	out_free(&sink->out);
	sink->gzip = false;
}

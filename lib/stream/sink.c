/* Drains an output buffer to a descriptor, directly or through the gzipper. */
#include "stream/sink.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.h"
#include "stream/gzipper.h"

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

static int write_through(struct sink *sink, const void *bytes, size_t length)
{
	return sink->gzipper ? gzipper_write(sink->gzipper, bytes, length)
	                     : sink_write_all(sink->fd, bytes, length);
}

static int drain(struct out *out)
{
	return write_through((struct sink *)out, out->data, out->length);
}

int sink_open(struct sink *sink, int fd, enum gzip_level level, unsigned jobs,
              struct mlpd_error *error)
{
	*sink = (struct sink){.out.drain = drain, .fd = fd};
	if (level)
		sink->gzipper = gzipper_open(&sink->fd, (int)level, jobs);
	return level && !sink->gzipper ? error_memory(error) : 0;
}

void sink_put(struct sink *sink, const void *bytes, size_t length)
{
	struct out *out = &sink->out;

	if (length < DIRECT_BYTES) {
		if (length)
			out_bytes(out, bytes, length);
		return;
	}
	out_drain(out);
	if (!out->errnum)
		out->errnum = write_through(sink, bytes, length);
}

int sink_check(const struct sink *sink, struct mlpd_error *error)
{
	return sink->out.errnum ? error_system(error, sink->out.errnum, "cannot write") : 0;
}

static int push(struct sink *sink, bool ends_member, struct mlpd_error *error)
{
	out_drain(&sink->out);
	if (sink->gzipper && !sink->out.errnum)
		sink->out.errnum = gzipper_flush(sink->gzipper, ends_member);
	return sink_check(sink, error);
}

int sink_flush(struct sink *sink, struct mlpd_error *error)
{
	return push(sink, false, error);
}

int sink_finish(struct sink *sink, struct mlpd_error *error)
{
	return push(sink, true, error);
}

void sink_free(struct sink *sink)
{
	gzipper_free(sink->gzipper);
	out_free(&sink->out);
	sink->gzipper = NULL;
}

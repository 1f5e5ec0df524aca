#include "stream/raw_input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/scratch.h"
#include "stream/sink.h"

#define PIPE_BYTES (1 << 20)

/* Most runs never rewind, so a failure here is kept until one does. */
static void open_spool(struct origin *origin)
{
	origin->spool = scratch_open(0);
	if (origin->spool < 0)
		origin->spool_errnum = errno;
}

static void spool(struct origin *origin, const void *bytes, size_t length)
{
	origin->spool_errnum = sink_write_all(origin->spool, bytes, length);
	origin->spooled += length;
	if (origin->spool_errnum) {
		close(origin->spool);
		origin->spool = -1;
	}
}

int origin_open_fd(struct origin *origin, int fd, const struct mlpd_reader_options *options,
                   struct mlpd_error *error)
{
	struct stat status;

	*origin = (struct origin){
		.fd = fd, .options = *options, .size = UINT64_MAX, .spool = -1, .cancel = -1};
	if (fstat(fd, &status) < 0)
		return error_system(error, errno, "cannot read");
	if (S_ISDIR(status.st_mode))
		return error_set(error, MLPD_ERROR_NOT_A_TRACE, 0, "is a directory, not a trace");
	origin->start = S_ISREG(status.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
	origin->regular = origin->start >= 0;
	/*
	 * Fewer, larger reads, and the writer waits less. If the system refuses, all still works.
	 */
	if (S_ISFIFO(status.st_mode) && fcntl(fd, F_GETPIPE_SZ) < PIPE_BYTES)
		fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
	if (!origin->regular && options->flags & MLPD_READ_REWINDABLE)
		open_spool(origin);
	return 0;
}

void origin_open_memory(struct origin *origin, const void *data, size_t size,
                        const struct mlpd_reader_options *options)
{
	*origin = (struct origin){.fd = -1,
	                          data,
	                          .options.jobs = options->jobs,
	                          .size = size,
	                          .spool = -1,
	                          .cancel = -1};
}

bool origin_allow_cancel(struct origin *origin)
{
	if (!origin_can_wait(origin) || origin->cancel >= 0)
		return true;
	origin->cancel = eventfd(0, EFD_CLOEXEC);
	return origin->cancel >= 0;
}

void origin_cancel(const struct origin *origin, bool on)
{
	if (origin->cancel >= 0 && on)
		eventfd_write(origin->cancel, 1);
	else if (origin->cancel >= 0)
		eventfd_read(origin->cancel, &(eventfd_t){0});
}

/* Waits for input. False, with errno set, on failure. */
static bool await(const struct origin *origin)
{
	struct pollfd both[] = {{origin->fd, POLLIN, 0}, {origin->cancel, POLLIN, 0}};

	if (poll(both, COUNT_OF(both), -1) < 0)
		return false;
	errno = ECANCELED;
	return !both[1].revents;
}

static ssize_t read_fd(struct origin *origin, void *bytes, size_t capacity)
{
	int (*wait)(void *) = origin->options.wait;

	for (;;) {
		ssize_t got = origin->cancel < 0 || await(origin)
		                      ? read(origin->fd, bytes, capacity)
		                      : -1;

		if (got < 0 && errno == EAGAIN && await(origin))
			continue;
		if (got < 0 ? errno != EINTR : got > 0 || !wait || !origin->regular)
			return got;
		if (wait && !wait(origin->options.context))
			return 0;
	}
}

ssize_t origin_read(struct origin *origin, void *bytes, size_t capacity, struct mlpd_error *error)
{
	ssize_t got;

	if (capacity > origin->size - origin->position)
		capacity = (size_t)(origin->size - origin->position);
	if (!capacity)
		return 0;
	if (origin->fd < 0) {
		memcpy(bytes, origin->memory + origin->position, capacity);
		got = (ssize_t)capacity;
	} else if (origin->position < origin->spooled) {
		got = pread(origin->spool, bytes, capacity, (off_t)origin->position);
	} else {
		got = read_fd(origin, bytes, capacity);
		if (got > 0 && origin->spool >= 0)
			spool(origin, bytes, (size_t)got);
	}
	if (got < 0)
		return error_system(error, errno, "cannot read");
	origin->position += (uint64_t)got;
	if (!got)
		origin->size = origin->position;
	return got;
}

int origin_check_rewind(const struct origin *origin, struct mlpd_error *error)
{
	if (!origin_can_wait(origin) || origin->options.flags & MLPD_READ_REWINDABLE)
		return 0;
	return error_set(error, MLPD_ERROR_INVALID, 0,
	                 "input that cannot seek needs MLPD_READ_REWINDABLE to be read twice");
}

int origin_rewind(struct origin *origin, struct mlpd_error *error)
{
	if (origin->regular && lseek(origin->fd, origin->start, SEEK_SET) < 0)
		return error_system(error, errno, "cannot seek");
	if (origin->spool_errnum) {
		char what[200];

		snprintf(what, sizeof(what), "cannot keep a copy of the input in %s (set TMPDIR)",
		         scratch_folder());
		return error_system(error, origin->spool_errnum, what);
	}
	origin->position = 0;
	return 0;
}

void origin_close(struct origin *origin)
{
	if (origin->spool >= 0)
		close(origin->spool);
	if (origin->cancel >= 0)
		close(origin->cancel);
}

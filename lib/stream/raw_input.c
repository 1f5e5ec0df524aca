/* Reads a descriptor or memory, and spools a pipe to a temporary file for a second pass. */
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

#define PIPE_BYTES (1 << 20)

/* Waits for input. False, with errno set, on failure. */
static bool await(const struct raw_input *raw)
{
	struct pollfd both[] = {{raw->fd, POLLIN, 0}, {raw->cancel, POLLIN, 0}};

	if (poll(both, COUNT_OF(both), -1) < 0)
		return false;
	errno = ECANCELED;
	return !both[1].revents;
}

static ssize_t read_fd(void *context, void *bytes, size_t capacity)
{
	const struct raw_input *raw = context;
	int (*wait)(void *) = raw->options.wait;

	for (;;) {
		ssize_t got = raw->cancel < 0 || await(raw) ? read(raw->fd, bytes, capacity) : -1;

		if (got < 0 && errno == EAGAIN && await(raw))
			continue;
		if (got < 0 ? errno != EINTR : got > 0 || !wait || !raw->regular)
			return got;
		if (wait && !wait(raw->options.context))
			return 0;
	}
}

int raw_input_open_fd(struct raw_input *raw, int fd, const struct mlpd_reader_options *options,
                      struct mlpd_error *error)
{
	struct stat status;

	*raw = (struct raw_input){.fd = fd, .options = *options, .size = UINT64_MAX, .cancel = -1};
	if (fstat(fd, &status) < 0)
		return error_system(error, errno, "cannot read");
	if (S_ISDIR(status.st_mode))
		return error_set(error, MLPD_ERROR_NOT_A_TRACE, 0, "is a directory, not a trace");
	raw->start = S_ISREG(status.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
	raw->regular = raw->start >= 0;
	/* A larger pipe means fewer reads, and less waiting for the writer. Failure is harmless. */
	if (S_ISFIFO(status.st_mode) && fcntl(fd, F_GETPIPE_SZ) < PIPE_BYTES)
		fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
	if (!raw->regular && options->flags & MLPD_READ_REWINDABLE &&
	    !(raw->spool = spool_open(read_fd, raw)))
		return error_memory(error);
	return 0;
}

void raw_input_open_memory(struct raw_input *raw, const void *data, size_t size,
                           const struct mlpd_reader_options *options)
{
	*raw = (struct raw_input){.fd = -1,
	                          .memory = data,
	                          .options.jobs = options->jobs,
	                          .size = size,
	                          .cancel = -1};
}

/* Whether a read can block for any length of time, as on a pipe. */
static bool can_wait(const struct raw_input *raw)
{
	return raw->fd >= 0 && !raw->regular;
}

static bool make_cancellable(struct raw_input *raw)
{
	return raw->cancel >= 0 || (raw->cancel = eventfd(0, EFD_CLOEXEC)) >= 0;
}

bool raw_input_start_thread(struct raw_input *raw, struct spsc_queue *queue, spsc_queue_fill *fill,
                            void *context)
{
	if (can_wait(raw) && !make_cancellable(raw))
		return false;
	return spsc_queue_start(queue, fill, context, !can_wait(raw));
}

void raw_input_cancel_thread(const struct raw_input *raw, struct spsc_queue *queue)
{
	if (raw->cancel >= 0)
		eventfd_write(raw->cancel, 1);
	spsc_queue_stop(queue);
	if (raw->cancel >= 0)
		eventfd_read(raw->cancel, &(eventfd_t){0});
}

ssize_t raw_input_read(struct raw_input *raw, void *bytes, size_t capacity,
                       struct mlpd_error *error)
{
	ssize_t got;

	capacity = (size_t)MIN(capacity, raw->size - raw->position);
	if (!capacity)
		return 0;
	if (raw->fd < 0) {
		memcpy(bytes, raw->memory + raw->position, capacity);
		got = (ssize_t)capacity;
	} else if (raw->spool) {
		if (spool_reaches_pipe(raw->spool) && raw->options.jobs > 1 && !raw->options.wait &&
		    make_cancellable(raw))
			spool_run_ahead(raw->spool);
		got = spool_read(raw->spool, bytes, capacity);
	} else {
		got = read_fd(raw, bytes, capacity);
	}
	if (got < 0)
		return error_system(error, errno, "cannot read");
	raw->position += (uint64_t)got;
	if (!got)
		raw->size = raw->position;
	return got;
}

int raw_input_check_rewind(const struct raw_input *raw, struct mlpd_error *error)
{
	if (!can_wait(raw) || raw->options.flags & MLPD_READ_REWINDABLE)
		return 0;
	return error_set(error, MLPD_ERROR_INVALID, 0,
	                 "input that cannot seek needs MLPD_READ_REWINDABLE to be read twice");
}

static void stop_spooling(struct raw_input *raw)
{
	if (raw->spool && spool_queue(raw->spool))
		raw_input_cancel_thread(raw, spool_queue(raw->spool));
}

int raw_input_rewind(struct raw_input *raw, struct mlpd_error *error)
{
	if (raw->regular && lseek(raw->fd, raw->start, SEEK_SET) < 0)
		return error_system(error, errno, "cannot seek");
	stop_spooling(raw);

	int errnum = raw->spool ? spool_rewind(raw->spool) : 0;
	if (errnum) {
		char what[200];

		snprintf(what, sizeof(what), "cannot keep a copy of the input in %s (set TMPDIR)",
		         scratch_folder());
		return error_system(error, errnum, what);
	}
	raw->position = 0;
	return 0;
}

void raw_input_close(struct raw_input *raw)
{
	stop_spooling(raw);
	spool_close(raw->spool);
	if (raw->cancel >= 0)
		close(raw->cancel);
}

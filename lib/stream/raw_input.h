/* The bytes of a descriptor or of memory as they are, with a way to read them twice. */
#ifndef STREAM_RAW_INPUT_H
#define STREAM_RAW_INPUT_H

#include <stdbool.h>
#include <sys/types.h>

#include "mlpd.h"

#define READ_BYTES (128U << 10) /* what is best asked for at a time */

struct origin {
	int fd; /* -1: memory */
	const uint8_t *memory;
	struct mlpd_reader_options options;
	bool regular;
	off_t start;       /* of a regular file */
	uint64_t position; /* from the start */
	uint64_t size;     /* UINT64_MAX until the end is known */
	int spool;         /* the copy of input that cannot seek, or -1 */
	int spool_errnum;  /* why there is none */
	uint64_t spooled;
	int cancel; /* an eventfd that ends the wait for input, or -1 */
};

int origin_open_fd(struct origin *origin, int fd, const struct mlpd_reader_options *options,
                   struct mlpd_error *error);
void origin_open_memory(struct origin *origin, const void *data, size_t size,
                        const struct mlpd_reader_options *options);

/* As a pipe can, for any length of time. */
static inline bool origin_can_wait(const struct origin *origin)
{
	return origin->fd >= 0 && !origin->regular;
}

/* Returns 1 to `capacity` bytes, 0 at the end, or -1. */
ssize_t origin_read(struct origin *origin, void *bytes, size_t capacity, struct mlpd_error *error);

/* Makes ready for origin_cancel. False on failure. */
bool origin_allow_cancel(struct origin *origin);

/* While this is on, a read that could wait fails instead. Any thread may call it. */
void origin_cancel(const struct origin *origin, bool on);

/* Fails if the origin was not opened to be read twice. Any thread may call it. */
int origin_check_rewind(const struct origin *origin, struct mlpd_error *error);

int origin_rewind(struct origin *origin, struct mlpd_error *error);

/* Leaves the descriptor open. */
void origin_close(struct origin *origin);

#endif

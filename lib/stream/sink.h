/* Buffered output to a descriptor, gzipped or not. Write to `out`; failures stick in its errnum. */
#ifndef STREAM_SINK_H
#define STREAM_SINK_H

#include <stddef.h>

#include "base/out.h"
#include "mlpd.h"

/* Must not move once it is open. */
struct sink {
	struct out out;
	int fd;
	struct gzipper *gzipper; /* NULL: none */
};

_Static_assert(offsetof(struct sink, out) == 0, "the buffer is cast to its sink");

/* zlib's levels. */
enum gzip_level {
	GZIP_NONE = 0,
	GZIP_FASTEST = 1,
	GZIP_USUAL = 6
};

/* `jobs` is how many threads may compress. */
int sink_open(struct sink *sink, int fd, enum gzip_level level, unsigned jobs,
              struct mlpd_error *error);

/* As out_bytes, but a large piece is not copied. */
void sink_put(struct sink *sink, const void *bytes, size_t length);

/* Returns -1 if any write so far has failed. */
int sink_check(const struct sink *sink, struct mlpd_error *error);

/* Writes out everything buffered, so that a reader at the other end can decode all of it. */
int sink_flush(struct sink *sink, struct mlpd_error *error);

/* As sink_flush, and ends the gzip member. */
int sink_finish(struct sink *sink, struct mlpd_error *error);

/* Drops what is still buffered, and leaves the descriptor open. */
void sink_free(struct sink *sink);

/* Returns 0 or an errno value. */
int sink_write_all(int fd, const void *bytes, size_t length);

#endif

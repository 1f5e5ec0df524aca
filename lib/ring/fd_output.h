/* A drain's output into one descriptor. Once it is open, it allocates nothing. */
#ifndef RING_FD_OUTPUT_H
#define RING_FD_OUTPUT_H

#include "ring/drain_output.h"
#include "stream/sink.h"

/* Must not move once it is open. After each complete round the file is a valid trace. */
struct fd_output {
	struct drain_output output;
	struct sink sink;
	bool unflushed;
};

/* The caller still owns the descriptor. Call fd_output_free even after a failure. */
int fd_output_open(struct fd_output *file, int fd, bool gzip, struct mlpd_error *error);

void fd_output_free(struct fd_output *file);

#endif

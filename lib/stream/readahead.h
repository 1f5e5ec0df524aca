/*
 * Runs the framer on a thread of its own, ahead of the reader's caller. It is called just as it
 * would be without, so the batches and the errors are the same.
 */
#ifndef STREAM_READAHEAD_H
#define STREAM_READAHEAD_H

#include "stream/framer.h"

struct readahead;

/* The framer and the source are the thread's until readahead_stop. NULL if it cannot be started. */
struct readahead *readahead_start(struct framer *framer, struct input_window *input);

/* As framer_next, but not to be called after it gave 0 or an error that reading cannot pass. */
int readahead_next(struct readahead *ahead, const struct mlpd_event **events, size_t *count,
                   struct mlpd_error *error);

/* That of the origin, as of the latest batch. */
uint64_t readahead_position(const struct readahead *ahead);

/* Unless readahead_next has given 0, the source can then only be rewound or closed. NULL is fine.
 */
void readahead_stop(struct readahead *ahead);

#endif

/*
 * Runs the framer on a thread of its own, ahead of the reader's caller. The framer gets the same
 * calls as without the thread, so the batches and the errors are the same.
 */
#ifndef STREAM_READAHEAD_H
#define STREAM_READAHEAD_H

#include "stream/framer.h"

struct readahead;

/* The thread owns the framer and the input until readahead_stop. NULL if no thread can start. */
struct readahead *readahead_start(struct framer *framer, struct input_window *input);

/* As framer_next. Must not be called again after it returns 0 or a fatal error. */
int readahead_next(struct readahead *ahead, const struct mlpd_event **events, size_t *count,
                   struct mlpd_error *error);

/* The position of the raw input, as of the latest batch. */
uint64_t readahead_position(const struct readahead *ahead);

/* Accepts NULL. Unless readahead_next has returned 0, the input must next be rewound or closed. */
void readahead_stop(struct readahead *ahead);

#endif

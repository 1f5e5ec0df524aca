/*
 * Runs the framer on a thread of its own, ahead of the reader's caller. It is called just as it
 * would be without, so the batches and the errors are the same.
 */
#ifndef STREAM_READAHEAD_H
#define STREAM_READAHEAD_H

#include "stream/framer.h"

struct ahead;

/* The framer and the source are the thread's until ahead_stop. NULL if it cannot be started. */
struct ahead *ahead_start(struct framer *framer, struct source *source);

/* As framer_next, but not to be called after it gave 0 or an error that reading cannot pass. */
int ahead_next(struct ahead *ahead, const struct mlpd_event **events, size_t *count,
               struct mlpd_error *error);

/* That of the origin, as of the latest batch. */
uint64_t ahead_position(const struct ahead *ahead);

/* Unless ahead_next has given 0, the source can then only be rewound or closed. NULL is fine. */
void ahead_stop(struct ahead *ahead);

#endif

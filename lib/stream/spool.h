/* Keeps what is read from a pipe in a temporary file, so that it can be read again. */
#ifndef STREAM_SPOOL_H
#define STREAM_SPOOL_H

#include <stdint.h>
#include <sys/types.h>

#include "base/spsc_queue.h"

/* Reads from the pipe as read(2) does. */
typedef ssize_t spool_source(void *context, void *bytes, size_t capacity);

struct spool;

/* NULL when memory runs out. Most runs never rewind, so only spool_rewind reports other faults. */
struct spool *spool_open(spool_source *source, void *context);

/* Whether the next read is the first one from the pipe, since the start or the last rewind. */
bool spool_reaches_pipe(const struct spool *spool);

/*
 * Reads and copies the pipe on a thread from now on, if one can be started. New pages of a file
 * can cost as much as decoding them does.
 */
void spool_run_ahead(struct spool *spool);

/* The queue of that thread, or NULL. Stop the queue before spool_rewind and spool_close. */
struct spsc_queue *spool_queue(struct spool *spool);

/* As read(2): first from the copy, and then from the pipe. */
ssize_t spool_read(struct spool *spool, void *bytes, size_t capacity);

/* Returns 0, or the errno that tells why the copy is not whole. */
int spool_rewind(struct spool *spool);

/* Accepts NULL. */
void spool_close(struct spool *spool);

#endif

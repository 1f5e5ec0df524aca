/*
 * Compresses on several threads. Each block is deflated separately, with the end of the previous
 * block as its dictionary. The blocks join into one gzip member, since browsers and speedscope read
 * only the first member. The bytes do not depend on the number of jobs.
 */
#ifndef STREAM_GZIPPER_H
#define STREAM_GZIPPER_H

#include <stdbool.h>
#include <stddef.h>

struct gzipper;

/* NULL when memory runs out. With one job, no later call allocates. `*fd` may be set later. */
struct gzipper *gzipper_open(const int *fd, int level, unsigned jobs);

/* gzipper_write and gzipper_flush return 0 or an errno value. */
int gzipper_write(struct gzipper *gzipper, const void *bytes, size_t length);

/* Writes all pending blocks. After the end of a member, the next write begins a new member. */
int gzipper_flush(struct gzipper *gzipper, bool ends_member);

/* NULL is fine. */
void gzipper_free(struct gzipper *gzipper);

#endif

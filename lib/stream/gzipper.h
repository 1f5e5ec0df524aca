/*
 * Compresses on several threads. Each block is deflated by itself, knowing the end of the one
 * before, and they join into one gzip member: browsers and speedscope read only the first. The
 * bytes do not depend on the number of jobs.
 */
#ifndef STREAM_GZIPPER_H
#define STREAM_GZIPPER_H

#include <stdbool.h>
#include <stddef.h>

struct gzipper;

/*
 * NULL when memory runs out. With one job it allocates nothing after this. `fd` may be set later.
 */
struct gzipper *gzipper_open(const int *fd, int level, unsigned jobs);

/* These return 0 or an errno value. */
int gzipper_write(struct gzipper *gzipper, const void *bytes, size_t length);

/* Writes all out. What comes after the end of a member begins another. */
int gzipper_flush(struct gzipper *gzipper, bool ends_member);

/* NULL is fine. */
void gzipper_free(struct gzipper *gzipper);

#endif

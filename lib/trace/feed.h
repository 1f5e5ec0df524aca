/* A run of events that can be read more than once: a file, or what a filter leaves of one. */
#ifndef TRACE_FEED_H
#define TRACE_FEED_H

#include "mlpd.h"

struct feed {
	/* As mlpd_reader_next_batch, but the feed deals with damage itself: -1 is final. */
	int (*next)(struct feed *feed, const struct mlpd_event **events, size_t *count,
	            struct mlpd_error *error);
	int (*rewind)(struct feed *feed, struct mlpd_error *error);
};

/* Sets of event kinds are bit masks. */
#define KIND_BIT(kind) ((uint64_t)1 << (kind))

#endif

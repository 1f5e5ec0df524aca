/* The fast path for runs of allocations, which takes their backtraces from the decoder's cache. */
#ifndef WIRE_DECODE_ALLOCS_H
#define WIRE_DECODE_ALLOCS_H

#include "wire/decode.h"

/*
 * Decodes the allocations at the cursor into the events up to `end`, and returns the first event
 * that it has not filled. It stops before anything unusual and some way before the end of the
 * buffer, and leaves the rest to decode.c. The decoder must have a cache.
 */
struct mlpd_event *decode_allocs(const struct decoder *decoder, struct cursor *cursor,
                                 struct arena *arena, struct mlpd_event *event,
                                 const struct mlpd_event *end);

#endif

/* Decodes a buffer that came undecoded, when it turns out that its digest will not do. */
#ifndef FILTER_PAYLOAD_H
#define FILTER_PAYLOAD_H

#include "wire/decode.h"

#define PAYLOAD_BATCH_EVENTS 64

/* All zero has no events. */
struct payload_reader {
	struct decoder decoder;
	struct cursor cursor;
	struct arena arena;
	struct mlpd_event events[PAYLOAD_BATCH_EVENTS];
};

/* The buffer has MLPD_HAS_PAYLOAD, and the payload must last until all its events are read. */
void payload_begin(struct payload_reader *reader, const struct mlpd_header *header,
                   const struct mlpd_event *buffer);

/* As the `next` of an event source. */
int payload_next(struct payload_reader *reader, const struct mlpd_event **events, size_t *count,
                 struct mlpd_error *error);

#endif

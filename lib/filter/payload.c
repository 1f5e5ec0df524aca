/* Reads the events of one payload. */
#include "filter/payload.h"

#include "base/error.h"

void payload_begin(struct payload_reader *reader, const struct mlpd_header *header,
                   const struct mlpd_event *buffer)
{
	decoder_init(&reader->decoder, header);
	reader->cursor = decode_begin(buffer, buffer->stored.payload, buffer->stored.length);
}

int payload_next(struct payload_reader *reader, const struct mlpd_event **events, size_t *count,
                 struct mlpd_error *error)
{
	struct mlpd_error failure;

	*events = reader->events;
	*count = 0;
	arena_reset(&reader->arena);
	if (reader->cursor.at == reader->cursor.end ||
	    decode_events(&reader->decoder, &reader->cursor, &reader->arena, reader->events,
	                  COUNT_OF(reader->events), count, &failure) == 0)
		return *count > 0;

	/* The first pass has reported the damage, and had no more events from this buffer either.
	 */
	reader->cursor.at = reader->cursor.end;
	return failure.code == MLPD_ERROR_MEMORY ? error_memory(error) : *count > 0;
}

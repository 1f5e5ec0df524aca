/* Makes the buffers that a drain's output takes, from events or from stored bytes. */
#include "ring/drain_output.h"

#include "wire/decode.h"
#include "wire/encode.h"

/* Room for the fields of an event beside its text. */
#define FIELD_BYTES 128

bool drain_buffer_next(struct drain_buffer *buffer, const uint8_t *bytes, size_t length)
{
	const uint8_t *head = buffer->head ? buffer->payload + buffer->length : bytes;
	size_t left = length - (size_t)(head - bytes);

	if (left < BUFFER_HEADER_BYTES)
		return false;
	*buffer = (struct drain_buffer){head, head + BUFFER_HEADER_BYTES,
	                                decode_buffer(head, &(struct mlpd_event){0})};
	return buffer->length <= left - BUFFER_HEADER_BYTES;
}

void drain_output_put_payload(struct drain_output *output, const struct dialect *dialect,
                              const struct mlpd_event *buffer, const void *payload, size_t length)
{
	struct encoder encoder = {.dialect = *dialect};
	char bytes[2 * BUFFER_HEADER_BYTES];
	struct out head = {.data = bytes, .capacity = sizeof(bytes)};

	encode_begin(&encoder, buffer->time_ns, buffer->thread, &buffer->buffer);
	encode_buffer(&encoder, &head, length);
	output->put_buffer(output, (struct drain_buffer){(uint8_t *)bytes, payload, length});
}

void drain_output_put_event(struct drain_output *output, const struct dialect *dialect,
                            const struct mlpd_event *event)
{
	struct mlpd_event buffer = {.time_ns = event->time_ns, .thread = event->thread};
	struct encoder encoder = {.dialect = *dialect};
	char bytes[DRAIN_MAX_TEXT + FIELD_BYTES];
	struct out payload = {.data = bytes, .capacity = sizeof(bytes)};

	encode_begin(&encoder, buffer.time_ns, buffer.thread, &buffer.buffer);
	encode_event(&encoder, &payload, event, NULL);
	drain_output_put_payload(output, dialect, &buffer, bytes, payload.length);
}

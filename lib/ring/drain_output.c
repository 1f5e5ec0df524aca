/* Splits stored bytes into the buffers that a drain's output takes. */
#include "ring/drain_output.h"

#include "wire/decode.h"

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

/* Writing the wire format of Protocol Buffers. Failures stay in `out`, as with any write to it. */
#ifndef FORMATS_PROTOBUF_H
#define FORMATS_PROTOBUF_H

#include "base/out.h"
#include "wire/leb128.h"

/* A bare number: one item of a packed list. */
static inline void protobuf_varint(struct out *out, uint64_t value)
{
	if (out_room(out, LEB128_MAX_BYTES))
		out->length += leb128_write((uint8_t *)out->data + out->length, value);
}

/* A field of any unsigned type. 0 is what a missing field means, so it is left out. */
void protobuf_number(struct out *out, unsigned field, uint64_t value);

void protobuf_bytes(struct out *out, unsigned field, const void *bytes, size_t length);

/* Moves a message or a packed list from a buffer in memory, which is left empty, into a field. */
void protobuf_nest(struct out *out, unsigned field, struct out *inner);

#endif

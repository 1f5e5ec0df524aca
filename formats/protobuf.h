/* Writes the wire format of Protocol Buffers. Write errors stay in `out`. */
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

/* Writes a field of any unsigned type. A missing field means 0, so a 0 is left out. */
void protobuf_number(struct out *out, unsigned field, uint64_t value);

void protobuf_bytes(struct out *out, unsigned field, const void *bytes, size_t length);

/* Writes the message or packed list in `inner` as a field of `out`, and empties `inner`. */
void protobuf_nest(struct out *out, unsigned field, struct out *inner);

#endif

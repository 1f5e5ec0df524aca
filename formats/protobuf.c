/* Encodes the fields of Protocol Buffers messages. */
#include "formats/protobuf.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_BYTES = 2
};

static void put_key(struct out *out, unsigned field, enum wire_type type)
{
	protobuf_varint(out, field << 3 | type);
}

void protobuf_number(struct out *out, unsigned field, uint64_t value)
{
	if (!value)
		return;
	put_key(out, field, WIRE_VARINT);
	protobuf_varint(out, value);
}

void protobuf_bytes(struct out *out, unsigned field, const void *bytes, size_t length)
{
	put_key(out, field, WIRE_BYTES);
	protobuf_varint(out, length);
	if (length)
		out_bytes(out, bytes, length);
}

void protobuf_nest(struct out *out, unsigned field, struct out *inner)
{
	if (!inner->errnum)
		protobuf_bytes(out, field, inner->data, inner->length);
	else if (!out->errnum)
		out->errnum = inner->errnum;
	inner->length = 0;
}

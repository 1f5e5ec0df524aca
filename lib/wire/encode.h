/* Encodes events as MLPD bytes. A failed call leaves the output and the encoder as they were. */
#ifndef WIRE_ENCODE_H
#define WIRE_ENCODE_H

#include "base/out.h"
#include "wire/kinds.h"

struct encode_base {
	uint64_t value;
	bool chosen; /* else the first address of its type becomes the base, as in Mono */
};

/* The state of the buffer being filled. */
struct encoder {
	struct dialect dialect;
	uint64_t zero_ns;
	uint64_t start_ns, thread;
	struct encode_base pointer_base, object_base, method_base;
	uint64_t time_ns, method; /* of the latest event */
};

/* Readies the encoder for the header's trace. `out` must be in memory, here and below. */
int encode_header(struct encoder *encoder, struct out *out, const struct mlpd_header *header,
                  struct mlpd_error *error);

/* Begins a payload. If `bases` is NULL, the first addresses become the bases. */
void encode_begin(struct encoder *encoder, uint64_t time_ns, uint64_t thread,
                  const struct mlpd_buffer *bases);

/* Adds an event that kind_admit has accepted, other than a header or buffer, to the payload. */
int encode_event(struct encoder *encoder, struct out *payload, const struct mlpd_event *event,
                 struct mlpd_error *error);

/* Writes the buffer header that goes before the finished payload. */
void encode_buffer(const struct encoder *encoder, struct out *out, size_t payload_length);

#endif

/* Packs encoded events into MLPD buffers. */
#include "stream/packer.h"

#include "base/error.h"
#include "wire/encode_fast.h"
#include "wire/legacy_time.h"
#include "wire/probe.h"

/* Mono's own buffers stay under 64 KiB. */
#define FULL_BYTES (60U << 10)

static void write_buffer(struct packer *packer, struct out *out)
{
	const struct encoder *encoder = &packer->encoder;

	/* Time zero is the first buffer's time, so an empty first buffer can set time zero. */
	if (packer->needs_zero && encoder->start_ns != encoder->zero_ns) {
		struct encoder empty = *encoder;

		encode_begin(&empty, encoder->zero_ns, encoder->thread, NULL);
		encode_buffer(&empty, out, 0);
	}
	packer->needs_zero = false;
	encode_buffer(encoder, out, packer->payload.length);
	if (packer->payload.length)
		out_bytes(out, packer->payload.data, packer->payload.length);
}

void packer_end_buffer(struct packer *packer, struct out *out)
{
	if (packer->open && (packer->given || packer->payload.length))
		write_buffer(packer, out);
	packer->payload.length = 0;
	packer->open = packer->given = packer->copied = false;
}

static int write_header(struct packer *packer, struct out *out, const struct mlpd_header *header,
                        struct mlpd_error *error)
{
	packer_end_buffer(packer, out);
	if (encode_header(&packer->encoder, &packer->payload, header, error) < 0)
		return -1;
	out_bytes(out, packer->payload.data, packer->payload.length);
	packer->payload.length = 0;
	packer->needs_zero = true;
	return 0;
}

/* Up to version 12, some kinds have the time of the previous event, or of their buffer. */
static bool inherits_time(const struct dialect *dialect, uint32_t kind)
{
	return !dialect_has(dialect, kinds[kind].timed) && !legacy_time_applies(dialect, kind);
}

static bool belongs(const struct packer *packer, const struct mlpd_event *event)
{
	const struct kind *kind = &kinds[event->kind];

	if (!packer->open)
		return false;
	if (kind->owner != OWNER_SUBJECT && event->thread != packer->encoder.thread)
		return false;
	if (inherits_time(&packer->encoder.dialect, event->kind) &&
	    event->time_ns != packer->encoder.time_ns)
		return false;
	return packer->given || packer->payload.length < FULL_BYTES;
}

/* Decodes a copied payload, so that events can be added to it. Ends the buffer if it is damaged. */
static int follow_copy(struct packer *packer, struct out *out, struct mlpd_error *error)
{
	struct encoder *encoder = &packer->encoder;
	const uint8_t *bytes = (const uint8_t *)packer->payload.data;
	struct cursor cursor = {.at = bytes,
	                        .end = bytes + packer->payload.length,
	                        .time_ns = encoder->time_ns,
	                        .method = encoder->method};
	struct decoder decoder;
	bool no_memory = false;

	decoder_init_dialect(&decoder, &encoder->dialect, encoder->zero_ns);
	cursor = probe_decode(&decoder, cursor, &no_memory);
	if (no_memory)
		return error_memory(error);
	encoder->time_ns = cursor.time_ns;
	encoder->method = cursor.method;
	packer->copied = false;
	if (cursor.at != cursor.end)
		packer_end_buffer(packer, out);
	return 0;
}

static int write_event(struct packer *packer, struct out *out, const struct mlpd_event *event,
                       struct mlpd_error *error)
{
	if (unlikely(packer->copied) && follow_copy(packer, out, error) < 0)
		return -1;
	for (;;) {
		if (!belongs(packer, event)) {
			packer_end_buffer(packer, out);

			bool at_zero = packer->needs_zero &&
			               !inherits_time(&packer->encoder.dialect, event->kind);
			encode_begin(&packer->encoder,
			             at_zero ? packer->encoder.zero_ns : event->time_ns,
			             event->thread, NULL);
			packer->open = true;
		}

		size_t before = packer->payload.length;
		if (encode_event(&packer->encoder, &packer->payload, event, error) < 0)
			return -1;
		if (packer->payload.length <= MLPD_MAX_BUFFER_BYTES)
			return 0;
		packer->payload.length = before;
		packer_end_buffer(packer, out);
		if (!before)
			return error_set(error, MLPD_ERROR_INVALID, 0,
			                 "one %s event is past the limit of 256 MiB for a buffer",
			                 kinds[event->kind].name);
	}
}

static int write_given_buffer(struct packer *packer, struct out *out,
                              const struct mlpd_event *buffer, struct mlpd_error *error)
{
	size_t length = buffer->flags & MLPD_HAS_PAYLOAD ? buffer->stored.length : 0;

	if (length > MLPD_MAX_BUFFER_BYTES || (length && !buffer->stored.payload))
		return kind_error(error, MLPD_ERROR_INVALID, MLPD_BUFFER, "payload",
		                  "is missing, or past the limit of 256 MiB");
	packer_end_buffer(packer, out);
	encode_begin(&packer->encoder, buffer->time_ns, buffer->thread, &buffer->buffer);
	packer->open = packer->given = true;
	if (length)
		out_bytes(&packer->payload, buffer->stored.payload, length);
	packer->copied = packer->payload.length;
	return 0;
}

int packer_write(struct packer *packer, struct out *out, const struct mlpd_event *event,
                 struct mlpd_error *error)
{
	if (event->kind == MLPD_HEADER)
		return write_header(packer, out, event->header, error);
	if (kind_admit(&packer->encoder.dialect, event, error) < 0)
		return -1;
	return event->kind == MLPD_BUFFER ? write_given_buffer(packer, out, event, error)
	                                  : write_event(packer, out, event, error);
}

size_t packer_write_calls(struct packer *packer, const struct mlpd_event *events, size_t count)
{
	struct encoder encoder = packer->encoder;
	struct out *payload = &packer->payload;
	bool same_width = encoder.dialect.address_mask == UINTPTR_MAX;
	size_t run = same_width ? kind_count_calls(events, count) : 0, done = 0;
	size_t most = packer->given ? MLPD_MAX_BUFFER_BYTES - FAST_CALL_BYTES : FULL_BYTES;

	if (!run || packer->copied || !belongs(packer, events) || !encoder.method_base.chosen)
		return 0;

	uint8_t *at = (uint8_t *)out_begin(payload, run * FAST_CALL_BYTES);
	if (!at)
		return 0;
	for (const struct mlpd_event *e = events;
	     done < run && (size_t)((char *)at - payload->data) < most &&
	     e->call.method <= UINTPTR_MAX;
	     done++, e++)
		at = fast_call(&encoder, at, e->kind, e->time_ns, e->call.method);
	out_end(payload, (char *)at);
	packer->encoder = encoder;
	return done;
}

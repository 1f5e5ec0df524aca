/* Acquires, fills and closes the chunks of a stream. */
#include "agent/stream.h"

#include <errno.h>

#include "wire/kinds.h"

/*
 * Called when the memory is full. `out` then counts as empty, so its capacity is zeroed to keep the
 * rest of the event from overwriting the start of the memory.
 */
static int refuse(struct out *out)
{
	out->capacity = 0;
	return ENOSPC;
}

/* The header keeps `out` from being empty, so `out` calls refuse and never grows. */
struct out stream_begin_buffer(const struct encoder *encoder, uint8_t *bytes, size_t capacity,
                               size_t payload_length)
{
	struct out out = {.data = (char *)bytes, .capacity = capacity, .drain = refuse};

	encode_buffer(encoder, &out, payload_length);
	return out;
}

void stream_close(struct stream *stream)
{
	if (stream->chunk)
		ring_close(stream->ring, stream->chunk);
	stream->chunk = NULL;
	stream->out = (struct out){0};
}

bool stream_renew(struct stream *stream, uint64_t time_ns, size_t bytes)
{
	bool has_filled_one = stream->chunk;

	stream_close(stream);
	stream->ring = agent.ring;
	if (!ring_wants(agent.ring, &agent.header)) {
		agent.live = false;
		return false;
	}
	stream->chunk = ring_acquire(agent.ring, stream->use, BUFFER_HEADER_BYTES + bytes + 1,
	                             has_filled_one);
	if (!stream->chunk) {
		if (!agent.ring->ended)
			agent.ring->dropped++;
		return false;
	}
	stream->encoder.dialect = agent.dialect;
	encode_begin(&stream->encoder, time_ns, stream->thread, &stream->bases);
	stream->out = stream_begin_buffer(&stream->encoder, ring_bytes(agent.ring, stream->chunk),
	                                  ring_capacity(agent.ring, stream->chunk), 0);
	ring_open(agent.ring, stream->chunk, agent.header.writer, stream->use);
	return true;
}

bool stream_renew_near(struct stream *stream, uint64_t time_ns, size_t bytes, uint64_t vtable,
                       uint64_t object)
{
	stream->bases = (struct mlpd_buffer){.pointer_base = vtable, .object_base = object >> 3};
	return stream_renew(stream, time_ns, bytes);
}

static bool try_put(struct stream *stream, const struct mlpd_event *event)
{
	if (!stream->chunk || encode_event(&stream->encoder, &stream->out, event, NULL) < 0)
		return false;
	stream_commit(stream, stream_end(stream));
	return true;
}

/* Tries the current chunk, then a new chunk, then a large chunk. */
void stream_put(struct stream *stream, const struct mlpd_event *event)
{
	if (try_put(stream, event))
		return;
	if (!stream_renew(stream, event->time_ns, 0))
		return;
	if (try_put(stream, event))
		return;
	if (!stream_renew(stream, event->time_ns, RING_SMALL_BYTES))
		return;
	if (try_put(stream, event))
		return;
	stream_close(stream);
	agent.ring->dropped++;
}

/* Acquires, fills and closes the chunks of a stream. */
#include "agent/stream.h"

#include <errno.h>

#include "wire/kinds.h"

/*
 * Called when the chunk is full. `out` then counts as empty, so its capacity is zeroed to keep the
 * rest of the event from overwriting the start of the chunk.
 */
static int refuse(struct out *out)
{
	out->capacity = 0;
	return ENOSPC;
}

void stream_close(struct stream *stream)
{
	if (stream->chunk)
		ring_close(stream->ring, stream->chunk);
	stream->chunk = NULL;
	stream->out = (struct out){0};
}

bool stream_renew_for(struct stream *stream, uint64_t time_ns, size_t bytes)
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

	/* The buffer header keeps `out` from being empty, so `out` calls refuse and never grows. */
	stream->out = (struct out){.data = (char *)ring_bytes(agent.ring, stream->chunk),
	                           .capacity = ring_capacity(agent.ring, stream->chunk),
	                           .drain = refuse};
	stream->encoder.dialect = agent.dialect;
	encode_begin(&stream->encoder, time_ns, stream->thread, &stream->bases);
	encode_buffer(&stream->encoder, &stream->out, 0);
	ring_open(agent.ring, stream->chunk, agent.header.writer, stream->use);
	return true;
}

static bool try_put(struct stream *stream, const struct mlpd_event *event)
{
	if (!stream->chunk || encode_event(&stream->encoder, &stream->out, event, NULL) < 0)
		return false;
	stream_commit(stream, stream_end(stream));
	return true;
}

bool stream_put(struct stream *stream, const struct mlpd_event *event)
{
	if (try_put(stream, event))
		return true;
	if (!stream_renew(stream, event->time_ns))
		return false;
	if (try_put(stream, event))
		return true;
	if (!stream_renew_for(stream, event->time_ns, RING_SMALL_BYTES))
		return false;
	if (try_put(stream, event))
		return true;
	stream_close(stream);
	agent.ring->dropped++;
	return false;
}

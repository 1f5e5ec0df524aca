/* Writes one thread's events, names or samples into successive chunks of the ring. */
#ifndef AGENT_STREAM_H
#define AGENT_STREAM_H

#include "agent/agent.h"
#include "wire/encode_fast.h"

/* To initialize a stream, set `use` and `thread` and zero the rest. */
struct stream {
	struct out out;
	struct encoder encoder;
	struct ring *ring; /* the ring that `chunk` belongs to */
	struct chunk *chunk;
	struct mlpd_buffer bases; /* for the next chunk: nearby addresses take fewer bytes */
	enum chunk_use use;
	uint64_t thread;
};

/*
 * Continues in a new chunk with room for more than `bytes`. On failure, counts an event as dropped
 * and returns false.
 */
bool stream_renew_for(struct stream *stream, uint64_t time_ns, size_t bytes);

/* For an event that fits into the smallest chunk. */
static inline bool stream_renew(struct stream *stream, uint64_t time_ns)
{
	return stream_renew_for(stream, time_ns, 0);
}

static inline bool stream_has_room(const struct stream *stream, size_t bytes)
{
	return bytes < stream->out.capacity - stream->out.length;
}

static inline uint8_t *stream_end(const struct stream *stream)
{
	return (uint8_t *)stream->out.data + stream->out.length;
}

/* Publishes the bytes up to `end`. From here on the event survives the death of the process. */
static inline void stream_commit(struct stream *stream, const uint8_t *end)
{
	stream->out.length = (size_t)(end - (uint8_t *)stream->out.data);
	atomic_store_explicit(&stream->chunk->committed, (uint32_t)stream->out.length,
	                      memory_order_release);
}

/* Writes an event of any kind. False if the event was dropped. */
bool stream_put(struct stream *stream, const struct mlpd_event *event);

void stream_close(struct stream *stream);

#endif

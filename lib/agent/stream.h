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
bool stream_renew(struct stream *stream, uint64_t time_ns, size_t bytes);

/*
 * Like stream_renew. The new chunk takes these addresses as its bases, so that similar addresses
 * encode in fewer bytes.
 */
bool stream_renew_near(struct stream *stream, uint64_t time_ns, size_t bytes, uint64_t vtable,
                       uint64_t object);

static inline bool stream_has_room(const struct stream *stream, size_t bytes)
{
	return !unlikely(bytes >= stream->out.capacity - stream->out.length);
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

/* Writes an event of any kind. If the event is dropped, the stream is left without a chunk. */
void stream_put(struct stream *stream, const struct mlpd_event *event);

/* Counts the latest event for the summary, unless the event was dropped. */
static inline void stream_count(struct stream *stream, enum ring_counter counter)
{
	if (stream->chunk)
		stream->chunk->counters[counter]++;
}

void stream_close(struct stream *stream);

/* Writes a buffer header into fixed memory, and returns the output that continues after it. */
struct out stream_begin_buffer(const struct encoder *encoder, uint8_t *bytes, size_t capacity,
                               size_t payload_length);

#endif

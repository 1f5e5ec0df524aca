/* Orders the ring's chunks, and copies their committed bytes to the output. */
#include "ring/drain.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/monotonic.h"
#include "runtime/annotations.h"

#define FLUSH_MS 250

/* The most memory that decoding a chunk of one-byte fields could need. */
#define ARENA_BYTES (64 * (size_t)RING_LARGE_BYTES)

/*
 * How much of a chunk has been written. A chunk can be written in pieces, each a buffer whose
 * deltas continue from the end of the previous piece.
 */
struct progress {
	uint32_t written; /* bytes; 0 if nothing has been written */
	uint32_t target;
	uint64_t sequence;
	bool full;
	struct mlpd_event buffer; /* the header of the next piece */
};

int drain_open(struct drain *drain, struct ring *ring, struct drain_output *output,
               struct mlpd_error *error)
{
	*drain = (struct drain){.ring = ring, .output = output};
	drain->progress = calloc(RING_CHUNKS, sizeof(*drain->progress));
	drain->order = calloc(RING_CHUNKS, sizeof(*drain->order));
	if (!drain->progress || !drain->order || !arena_alloc(&drain->arena, ARENA_BYTES, 1))
		return error_memory(error);
	return 0;
}

/* False until the ring has a valid header. */
static bool put_header_once(struct drain *drain)
{
	uint32_t length = drain->ring->header.length;
	struct mlpd_header header;

	if (drain->started || !length || length > RING_HEADER_BYTES ||
	    decode_header(drain->ring->header.bytes, length, &header, NULL) <= 0)
		return drain->started;
	decoder_init(&drain->decoder, &header);
	drain->output->put_header(drain->output, drain->ring->header.bytes, length);
	drain->started = true;
	return true;
}

static void put_buffer(struct drain *drain, const struct mlpd_event *buffer, const uint8_t *payload,
                       size_t length)
{
	drain_output_put_payload(drain->output, &drain->decoder.dialect, buffer, payload, length);
}

/* Advances the buffer header's time and method base to their values at the end of the payload. */
static void advance(struct drain *drain, struct mlpd_event *buffer, const uint8_t *payload,
                    size_t length)
{
	struct cursor cursor = decode_begin(buffer, payload, length);
	struct mlpd_event events[64];
	size_t count;

	do
		arena_reset(&drain->arena);
	while (decode_events(&drain->decoder, &cursor, &drain->arena, events, COUNT_OF(events),
	                     &count, NULL) == 0 &&
	       count);
	buffer->time_ns = cursor.time_ns;
	buffer->buffer.method_base = cursor.method;
}

static bool is_from_owner(const struct drain *drain, const struct chunk *chunk)
{
	return chunk->writer == drain->ring->header.writer;
}

static void add_counters(struct drain *drain, const struct chunk *chunk)
{
	for (size_t i = 0; is_from_owner(drain, chunk) && i < RING_COUNTERS; i++)
		drain->counters[i] += chunk->counters[i];
}

static void write_chunk(struct drain *drain, uint32_t index)
{
	struct progress *progress = &drain->progress[index];
	struct chunk *chunk = &drain->ring->chunks[index];
	const uint8_t *bytes = ring_bytes(drain->ring, chunk);

	if (!progress->written) {
		decode_buffer(bytes, &progress->buffer);
		progress->written = BUFFER_HEADER_BYTES;
	}
	if (is_from_owner(drain, chunk) && progress->target > progress->written &&
	    progress->target <= ring_capacity(drain->ring, chunk)) {
		size_t length = progress->target - progress->written;

		put_buffer(drain, &progress->buffer, bytes + progress->written, length);
		if (!progress->full)
			advance(drain, &progress->buffer, bytes + progress->written, length);
		progress->written = progress->target;
	}
	drain->latest_ns = MAX(drain->latest_ns, progress->buffer.time_ns);
	if (progress->full) {
		add_counters(drain, chunk);
		progress->written = 0;
		ring_release(drain->ring, chunk);
	}
}

/*
 * Appends to `order`, sorted by sequence, the chunks of names or of events that have unwritten
 * bytes. A thread closes one chunk before it opens the next, so leaving out the chunks that were
 * opened during the search keeps each thread's events in order.
 */
static size_t gather_chunks(struct drain *drain, size_t first, bool names, bool open_too)
{
	struct ring *ring = drain->ring;
	uint64_t limit = ring->sequence;
	size_t count = first;

	for (uint32_t i = 0; (i = ring_next_acquired(ring, i)) < RING_CHUNKS && count < RING_CHUNKS;
	     i++) {
		struct progress *progress = &drain->progress[i];
		const struct chunk *chunk = &ring->chunks[i];
		uint32_t state = chunk->state;

		if (state < (open_too ? CHUNK_OPEN : CHUNK_FULL) || chunk->names != names ||
		    chunk->sequence >= limit)
			continue;
		progress->full = state == CHUNK_FULL;
		progress->sequence = chunk->sequence;
		progress->target = chunk->committed;
		if (!progress->full && progress->target == progress->written)
			continue;

		/* An insertion sort, since qsort allocates. */
		size_t position = count++;
		for (; position > first &&
		       drain->progress[drain->order[position - 1]].sequence > progress->sequence;
		     position--)
			drain->order[position] = drain->order[position - 1];
		drain->order[position] = i;
	}
	return count;
}

_Static_assert(SYMBOLIZER_MAX_NAME < DRAIN_MAX_TEXT, "a function's name fits into a buffer");

static void put_event(const struct mlpd_event *event, void *context)
{
	struct drain *drain = context;

	drain_output_put_event(drain->output, &drain->decoder.dialect, event);
}

/* Names are gathered last and written first, so that each precedes the events that use it. */
static void write_round(struct drain *drain, bool all)
{
	size_t events = gather_chunks(drain, 0, false, all),
	       count = gather_chunks(drain, events, true, true);

	for (size_t i = events; i < count; i++)
		write_chunk(drain, drain->order[i]);
	if (drain->symbolizer)
		symbolizer_run(drain->symbolizer, drain->ring, drain->ring->ended, put_event,
		               drain);
	for (size_t i = 0; i < events; i++)
		write_chunk(drain, drain->order[i]);
}

static void put_dropped_count(struct drain *drain)
{
	uint64_t dropped = drain->ring->dropped;
	struct mlpd_event annotation = {.time_ns = drain->latest_ns};

	if (dropped == drain->dropped_written)
		return;
	arena_reset(&drain->arena);
	annotation_write(&annotation,
	                 (struct annotation){.kind = ANNOTATION_DROPPED,
	                                     .value = dropped - drain->dropped_written},
	                 &drain->arena);
	put_event(&annotation, drain);
	drain->dropped_written = dropped;
}

static int end_round(struct drain *drain, struct drain_round round, struct mlpd_error *error)
{
	if (drain->output->end_round(drain->output, round, error) == 0)
		return 0;
	ring_end(drain->ring);
	return -1;
}

static int write_out(struct drain *drain, bool all, struct mlpd_error *error)
{
	struct drain_round round = {monotonic_ns(), all, drain->ring->paused};

	if (!put_header_once(drain))
		return 0;
	write_round(drain, all);
	if (all)
		put_dropped_count(drain);
	return end_round(drain, round, error);
}

/* A program that hangs writes no more events, so an empty buffer records how long it has run. */
static void put_current_time(struct drain *drain)
{
	if (put_header_once(drain))
		put_buffer(drain, &(struct mlpd_event){.time_ns = monotonic_ns()},
		           (const uint8_t *)"", 0);
}

int drain_step(struct drain *drain, struct mlpd_error *error)
{
	monotonic_wait(&drain->ring->wake_drain,
	               MIN(drain->due_ms * NS_PER_MS, drain->output->due_ns));
	while (sem_trywait(&drain->ring->wake_drain) == 0)
		continue;

	bool requested = monotonic_ns() >= drain->output->due_ns;
	bool all = requested || monotonic_ms() >= drain->due_ms;
	if (requested && !drain->ring->paused)
		put_current_time(drain);
	if (all)
		drain->due_ms = monotonic_ms() + FLUSH_MS;
	return write_out(drain, all, error);
}

int drain_flush(struct drain *drain, struct mlpd_error *error)
{
	put_current_time(drain);
	return write_out(drain, true, error);
}

/* The reserve is written last, since its hits add to the hits that are in the trace already. */
static int write_reserve(struct drain *drain, struct mlpd_error *error)
{
	uint32_t current = drain->ring->reserve.current;
	const struct reserve_copy *copy = &drain->ring->reserve.copies[current == 2 ? 1 : 0];
	size_t length = copy->length;

	if (!current || !drain->started || length > RESERVE_BYTES)
		return 0;
	for (struct drain_buffer buffer = {0}; drain_buffer_next(&buffer, copy->bytes, length);)
		drain->output->put_buffer(drain->output, buffer);
	drain->counters[COUNTER_COVERAGE] += copy->methods;
	return end_round(drain,
	                 (struct drain_round){.began_ns = monotonic_ns(), .is_complete = true},
	                 error);
}

int drain_finish(struct drain *drain, struct mlpd_error *error)
{
	struct ring *ring = drain->ring;

	if (!ring->paused && !ring->ended)
		put_current_time(drain);
	ring_end(ring);

	int result = write_out(drain, true, error);
	for (uint32_t i = 0; (i = ring_next_acquired(ring, i)) < RING_CHUNKS; i++)
		if (ring->chunks[i].state >= CHUNK_OPEN)
			add_counters(drain, &ring->chunks[i]);
	return result < 0 ? result : write_reserve(drain, error);
}

void drain_free(struct drain *drain)
{
	arena_free(&drain->arena);
	free(drain->progress);
	free(drain->order);
}

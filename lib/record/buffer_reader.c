/* Decodes a buffer in batches, and expands its steps. */
#include "record/buffer_reader.h"

#include "trace/event_source.h"

void buffer_reader_open(struct buffer_reader *reader, const uint8_t *header, size_t length)
{
	*reader = (struct buffer_reader){0};
	decode_header(header, length, &reader->header, NULL);
	decoder_init(&reader->decoder, &reader->header);
}

static void hand_over(struct buffer_reader *reader, const struct mlpd_event *e,
                      buffer_reader_take *take, void *client)
{
	struct mlpd_event event = *e;
	size_t steps = e->flags & MLPD_HAS_STEPS ? e->call.count : 0;

	event.flags &= ~(uint32_t)MLPD_HAS_STEPS;
	for (size_t i = 0; take(client, &event, &reader->failure) == 0 && i < steps; i++)
		event = event_from_step(e->thread, event.time_ns, &e->call.steps[i]);
}

/* Bytes that cannot be decoded are written all the same, and the trace's readers report them. */
void buffer_reader_run(struct buffer_reader *reader, struct drain_buffer buffer,
                       buffer_reader_take *take, void *client)
{
	struct mlpd_event head, events[64];
	size_t count;
	int result;

	decode_buffer(buffer.head, &head);

	struct cursor cursor = decode_begin(&head, buffer.payload, buffer.length);
	do {
		arena_reset(&reader->arena);
		result = decode_events(&reader->decoder, &cursor, &reader->arena, events,
		                       COUNT_OF(events), &count, NULL);
		for (size_t i = 0; i < count && !reader->failure.code; i++)
			hand_over(reader, &events[i], take, client);
	} while (result == 0 && count);
}

int buffer_reader_check(const struct buffer_reader *reader, struct mlpd_error *error)
{
	if (!reader->failure.code)
		return 0;
	*error = reader->failure;
	return -1;
}

void buffer_reader_free(struct buffer_reader *reader)
{
	arena_free(&reader->arena);
}

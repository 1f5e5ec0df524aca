/* Queues the recording in blocks, lets old blocks expire, and writes the queue on demand. */
#include "record/flight.h"

#include "base/error.h"
#include "base/monotonic.h"

#define MAX_BYTES ((size_t)FLIGHT_MAX_MIB << 20)

/* A busy program ends its blocks early, so that the memory is given back in small steps. */
#define BLOCK_BYTES (4U << 20)

static void put_header(struct drain_output *output, const uint8_t *bytes, size_t length)
{
	struct flight *flight = (struct flight *)output;

	record_context_open(&flight->context, bytes, length);
	buffer_reader_open(&flight->watcher, bytes, length);
}

static int watch(void *client, const struct mlpd_event *event, struct mlpd_error *error)
{
	struct flight *flight = client;

	cut_guard_add(&flight->guard, event);
	return flight->triggers.retention->triggers.count
	               ? triggers_add(&flight->triggers, event, error)
	               : 0;
}

static void put_buffer(struct drain_output *output, struct drain_buffer buffer)
{
	struct flight *flight = (struct flight *)output;

	record_context_find_zero(&flight->context, buffer);
	out_bytes(&flight->fresh, buffer.head, BUFFER_HEADER_BYTES);
	out_bytes(&flight->fresh, buffer.payload, buffer.length);
	if (flight->fresh.length >= BLOCK_BYTES)
		output->due_ns = 0;
	buffer_reader_run(&flight->watcher, buffer, watch, flight);
}

/* False when memory runs out. */
static bool end_block(struct flight *flight, uint64_t to_ns)
{
	size_t length = flight->fresh.length;
	struct block *block = flight->fresh.errnum ? NULL : malloc(sizeof(*block) + length);

	if (!block)
		return false;
	*block = (struct block){.owners = 1, .to_ns = to_ns, .length = length};
	if (length)
		memcpy(block->bytes, flight->fresh.data, length);
	*flight->end = block;
	flight->end = &block->next;
	flight->bytes += length;
	flight->fresh.length = 0;
	return true;
}

static void drop_oldest(struct flight *flight)
{
	struct block *block = flight->oldest;

	flight->from_ns = block->to_ns;
	flight->bytes -= block->length;
	flight->oldest = block->next;
	if (!flight->oldest)
		flight->end = &flight->oldest;
	block_release(block);
}

static void note_overflow(struct flight *flight, uint64_t now_ns)
{
	if (!flight->has_overflowed)
		cli_error(
			flight->series->cli,
			"--last keeps at most %d MiB, which now hold only %.1f s; record less, as "
			"with --alloc=MEAN or --calls=GLOB",
			FLIGHT_MAX_MIB, (double)(now_ns - flight->oldest->to_ns) / NS_PER_SECOND);
	flight->has_overflowed = true;
}

/* Once the start of a large snapshot has expired, its rest expires too. */
static int expire(struct flight *flight, uint64_t now_ns, struct mlpd_error *error)
{
	for (const struct block *block; (block = flight->oldest); drop_oldest(flight)) {
		bool is_needed = block->to_ns + flight->last_ns > now_ns &&
		                 cut_guard_allows(&flight->context.guard, flight->from_ns);
		struct drain_buffer buffer = {0};

		if (is_needed && flight->bytes <= MAX_BYTES)
			break;
		flight->has_expired = true;
		if (is_needed)
			note_overflow(flight, now_ns);
		while (drain_buffer_next(&buffer, block->bytes, block->length))
			record_context_add(&flight->context, buffer);
		if (record_context_end_round(
			    &flight->context,
			    (struct drain_round){.began_ns = block->to_ns, .is_complete = true},
			    error) < 0)
			return -1;
	}
	return 0;
}

static int start_writing(struct flight *flight, int fd, struct mlpd_error *error)
{
	struct record_start start = {.from_ns = flight->from_ns, .gzip = flight->series->cli->gzip};

	if (fd < 0 || record_context_write(&flight->context, fd, start, error) < 0)
		return -1;
	/* The program may have ended inside a pause. */
	if (flight->fresh.length && !end_block(flight, monotonic_ns()))
		return error_memory(error);
	return block_writer_start(&flight->writer, flight->oldest, fd, start.gzip, error);
}

static void report_failure(struct flight *flight, const char *reason,
                           const struct mlpd_error *error)
{
	struct record_series *series = flight->series;

	cli_error(series->cli, "%s, but %s: %s", reason, out_string(&series->path), error->message);
	record_series_abandon(series, 0);
	flight->has_failed = true;
}

/* Waits for the file of the series that is being written, if there is one. */
static void finish_saving(struct flight *flight)
{
	struct record_series *series = flight->series;
	const char *reason = out_string(&flight->reason);
	struct mlpd_error error;

	if (!flight->is_saving)
		return;
	if (block_writer_wait(&flight->writer, &error) < 0 ||
	    record_series_close(series, &error) < 0)
		report_failure(flight, reason, &error);
	else
		cli_note(series->cli, "%s; wrote %s", reason, out_string(&series->path));
	flight->is_saving = false;
	record_series_prune(series, monotonic_ns());
}

int flight_write(struct flight *flight, int fd, struct mlpd_error *error)
{
	finish_saving(flight);
	return start_writing(flight, fd, error) < 0 ? -1
	                                            : block_writer_wait(&flight->writer, error);
}

void flight_save(struct flight *flight, const char *reason)
{
	struct mlpd_error error;

	finish_saving(flight);
	flight->reason.length = 0;
	out_text(&flight->reason, reason);
	flight->is_saving =
		start_writing(flight, record_series_create(flight->series, &error), &error) == 0;
	if (!flight->is_saving)
		report_failure(flight, reason, &error);
}

/*
 * The least gap between two files is half of what a file holds, so a trigger that has to wait still
 * finds its cause in memory.
 */
static void save_if_triggered(struct flight *flight, uint64_t now_ns)
{
	struct triggers *triggers = &flight->triggers;
	struct out reason = {0};

	if (!triggers->fired || flight->is_saving)
		return;
	if (flight->triggered_ns && now_ns < flight->triggered_ns + flight->last_ns / 2) {
		flight->output.due_ns = flight->triggered_ns + flight->last_ns / 2;
		return;
	}
	out_format(&reason, "%.1f ms is above %s", (double)triggers->fired_ns / NS_PER_MS,
	           triggers->fired->text);
	if (triggers->fired_ns > flight->last_ns)
		out_text(&reason, ", and longer than --last keeps");
	flight_save(flight, out_string(&reason));
	out_free(&reason);
	flight->triggered_ns = now_ns;
	triggers->fired = NULL;
	triggers->fired_ns = 0;
}

static int end_round(struct drain_output *output, struct drain_round round,
                     struct mlpd_error *error)
{
	struct flight *flight = (struct flight *)output;

	if (!round.is_complete)
		return 0;
	output->due_ns = DRAIN_NEVER;
	/* A pause stays in one block, unless its snapshot is large or a file is wanted now. */
	if (!cut_guard_allows(&flight->guard, round.began_ns) &&
	    flight->fresh.length < BLOCK_BYTES && !flight->is_requested)
		return 0;
	if (!end_block(flight, round.began_ns))
		return error_memory(error);
	if (buffer_reader_check(&flight->watcher, error) < 0 ||
	    expire(flight, round.began_ns, error) < 0)
		return -1;
	triggers_settle(&flight->triggers);
	if (flight->writer.is_done)
		finish_saving(flight);
	save_if_triggered(flight, round.began_ns);
	if (flight->is_requested && !flight->is_saving) {
		flight_save(flight, "got SIGUSR1");
		flight->is_requested = false;
	}
	record_series_prune(flight->series, round.began_ns);
	return 0;
}

void flight_open(struct flight *flight, struct record_series *series,
                 const struct retention *retention)
{
	*flight = (struct flight){.output = {put_header, put_buffer, end_round, DRAIN_NEVER},
	                          .series = series,
	                          .last_ns = retention->last_ns,
	                          .end = &flight->oldest};
	triggers_open(&flight->triggers, retention);
}

void flight_request(struct flight *flight)
{
	flight->is_requested = true;
	flight->output.due_ns = 0;
}

bool flight_close(struct flight *flight)
{
	const struct retention *retention = flight->triggers.retention;

	finish_saving(flight);
	for (size_t i = 0; i < retention->triggers.count; i++)
		if (triggers_is_unmatched(&flight->triggers, i))
			cli_note(flight->series->cli,
			         "--trigger %s measured nothing: no span has that name, and a "
			         "method needs --calls",
			         retention->triggers.items[i].text);
	out_free(&flight->reason);
	while (flight->oldest)
		drop_oldest(flight);
	out_free(&flight->fresh);
	record_context_free(&flight->context);
	buffer_reader_free(&flight->watcher);
	triggers_free(&flight->triggers);
	return !flight->has_failed;
}

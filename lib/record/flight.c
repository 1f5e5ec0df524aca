/* Queues the recording in blocks, lets old blocks expire, and writes the queue on demand. */
#include "record/flight.h"

#include "base/error.h"
#include "base/monotonic.h"
#include "ring/fd_output.h"

#define MAX_BYTES ((size_t)FLIGHT_MAX_MIB << 20)

/* A busy program ends its blocks early, so that the memory is given back in small steps. */
#define BLOCK_BYTES (4U << 20)

static void put_header(struct drain_output *output, const uint8_t *bytes, size_t length)
{
	struct flight *flight = (struct flight *)output;

	record_context_open(&flight->context, bytes, length);
	buffer_reader_open(&flight->watcher, bytes, length);
}

static int watch(void *triggers, const struct mlpd_event *event, struct mlpd_error *error)
{
	return triggers_add(triggers, event, error);
}

static void put_buffer(struct drain_output *output, struct drain_buffer buffer)
{
	struct flight *flight = (struct flight *)output;

	record_context_find_zero(&flight->context, buffer);
	out_bytes(&flight->fresh, buffer.head, BUFFER_HEADER_BYTES);
	out_bytes(&flight->fresh, buffer.payload, buffer.length);
	if (flight->fresh.length >= BLOCK_BYTES)
		output->due_ns = 0;
	if (flight->triggers.retention->triggers.count)
		buffer_reader_run(&flight->watcher, buffer, watch, &flight->triggers);
}

/* False when memory runs out. */
static bool end_block(struct flight *flight, uint64_t to_ns)
{
	size_t length = flight->fresh.length;
	struct flight_block *block = flight->fresh.errnum ? NULL : malloc(sizeof(*block) + length);

	if (!block)
		return false;
	*block = (struct flight_block){.to_ns = to_ns, .length = length};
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
	struct flight_block *block = flight->oldest;

	flight->from_ns = block->to_ns;
	flight->bytes -= block->length;
	flight->oldest = block->next;
	if (!flight->oldest)
		flight->end = &flight->oldest;
	free(block);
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

/* Once the start of a pause or snapshot has expired, its rest expires too. */
static int expire(struct flight *flight, uint64_t now_ns, struct mlpd_error *error)
{
	for (const struct flight_block *block; (block = flight->oldest); drop_oldest(flight)) {
		bool is_needed = block->to_ns + flight->last_ns > now_ns &&
		                 record_context_can_cut(&flight->context, flight->from_ns);
		struct drain_buffer buffer = {0};

		if (is_needed && flight->bytes <= MAX_BYTES)
			break;
		flight->has_expired = true;
		if (is_needed)
			note_overflow(flight, now_ns);
		while (drain_buffer_next(&buffer, block->bytes, block->length))
			record_context_add(&flight->context, buffer);
		if (record_context_end_round(&flight->context,
		                             (struct drain_round){block->to_ns, true}, error) < 0)
			return -1;
	}
	return 0;
}

int flight_write(struct flight *flight, int fd, struct mlpd_error *error)
{
	struct record_start start = {.from_ns = flight->from_ns, .gzip = flight->series->cli->gzip};
	struct fd_output file;

	if (record_context_write(&flight->context, fd, start, error) < 0)
		return -1;

	int result = fd_output_open(&file, fd, start.gzip, error);
	for (struct flight_block *block = flight->oldest; block && !result; block = block->next)
		for (struct drain_buffer buffer = {0};
		     drain_buffer_next(&buffer, block->bytes, block->length);)
			file.output.put_buffer(&file.output, buffer);
	if (result == 0)
		result = file.output.end_round(&file.output,
		                               (struct drain_round){.is_complete = true}, error);
	fd_output_free(&file);
	return result;
}

void flight_save(struct flight *flight, const char *reason)
{
	struct record_series *series = flight->series;
	struct mlpd_error error;
	int fd = record_series_create(series, &error);

	if (fd >= 0 && flight_write(flight, fd, &error) == 0 &&
	    record_series_close(series, &error) == 0) {
		cli_note(series->cli, "%s; wrote %s", reason, out_string(&series->path));
	} else {
		cli_error(series->cli, "%s, but %s: %s", reason, out_string(&series->path),
		          error.message);
		record_series_abandon(series, 0);
		flight->has_failed = true;
	}
	record_series_prune(series, monotonic_ns());
}

/*
 * The least gap between two files is half of what a file holds, so a trigger that has to wait still
 * finds its cause in memory.
 */
static void save_if_triggered(struct flight *flight, uint64_t now_ns)
{
	struct triggers *triggers = &flight->triggers;
	struct out reason = {0};

	if (!triggers->fired)
		return;
	if (flight->triggered_ns && now_ns < flight->triggered_ns + flight->last_ns / 2) {
		flight->output.due_ns = flight->triggered_ns + flight->last_ns / 2;
		return;
	}
	out_format(&reason, "%.1f ms is above %s", (double)triggers->fired_ns / NS_PER_MS,
	           triggers->fired->text);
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
	if (!end_block(flight, round.began_ns))
		return error_memory(error);
	if (buffer_reader_check(&flight->watcher, error) < 0 ||
	    expire(flight, round.began_ns, error) < 0)
		return -1;
	triggers_settle(&flight->triggers);
	save_if_triggered(flight, round.began_ns);
	if (flight->is_requested)
		flight_save(flight, "got SIGUSR1");
	flight->is_requested = false;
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
	const struct limit *unmatched = triggers_unmatched(&flight->triggers);

	if (unmatched)
		cli_note(flight->series->cli,
		         "--trigger %s measured nothing: no such span ended, and a method needs "
		         "--calls",
		         unmatched->text);
	while (flight->oldest)
		drop_oldest(flight);
	out_free(&flight->fresh);
	record_context_free(&flight->context);
	buffer_reader_free(&flight->watcher);
	triggers_free(&flight->triggers);
	return !flight->has_failed;
}

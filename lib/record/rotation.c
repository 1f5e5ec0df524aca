/* Cuts the recording into parts between complete rounds, and goes on after a failed write. */
#include "record/rotation.h"

#include "base/monotonic.h"
#include "runtime/annotations.h"

#define RETRY_NS NS_PER_SECOND

/* How soon a cut is tried again that would have split a pause. */
#define POSTPONE_NS (5 * (uint64_t)NS_PER_MS)

/* The part lacks its end mark, so readers know that the next part does not continue it. */
static void lose_part(struct rotation *rotation, const struct mlpd_error *error)
{
	struct record_series *series = rotation->series;

	if (!rotation->is_failing)
		cli_error(series->cli, "%s: %s; events are lost until a new file can be written",
		          out_string(&series->path), error->message);
	fd_output_free(&rotation->file);
	record_series_abandon(series, rotation->whole_bytes);
	rotation->is_failing = rotation->has_lost = true;
	rotation->state = PART_LOST;
	rotation->output.due_ns = monotonic_ns() + RETRY_NS;
}

/* Steps count from the start of the recording, so that late cuts do not add up. */
static uint64_t next_step_ns(const struct rotation *rotation)
{
	uint64_t step_ns = rotation->step.ns, zero_ns = rotation->context.zero_ns;
	uint64_t now_ns = MAX(monotonic_ns(), zero_ns);

	return step_ns ? now_ns - (now_ns - zero_ns) % step_ns + step_ns : DRAIN_NEVER;
}

static void begin_part(struct rotation *rotation)
{
	struct mlpd_error error;
	int fd = record_series_create(rotation->series, &error);

	rotation->start.part++;
	rotation->whole_bytes = 0;
	if (fd < 0 || record_context_write(&rotation->context, fd, rotation->start, &error) < 0 ||
	    fd_output_open(&rotation->file, fd, rotation->start.gzip, &error) < 0) {
		lose_part(rotation, &error);
		return;
	}
	rotation->state = PART_OPEN;
	rotation->context_bytes = record_series_size(rotation->series);
	rotation->output.due_ns = next_step_ns(rotation);
}

static void end_part(struct rotation *rotation)
{
	struct mlpd_error error;

	fd_output_free(&rotation->file);
	if (rotation->state == PART_OPEN && record_series_close(rotation->series, &error) < 0)
		lose_part(rotation, &error);
	rotation->state = PART_NOT_BEGUN;
	rotation->output.due_ns = DRAIN_NEVER;
}

static void put_header(struct drain_output *output, const uint8_t *bytes, size_t length)
{
	record_context_open(&((struct rotation *)output)->context, bytes, length);
}

static void put_buffer(struct drain_output *output, struct drain_buffer buffer)
{
	struct rotation *rotation = (struct rotation *)output;

	record_context_find_zero(&rotation->context, buffer);
	if (rotation->state == PART_NOT_BEGUN)
		begin_part(rotation);
	if (rotation->state == PART_OPEN)
		rotation->file.output.put_buffer(&rotation->file.output, buffer);
	record_context_add(&rotation->context, buffer);
}

static double seconds_lost(const struct rotation *rotation, uint64_t until_ns)
{
	uint64_t since_ns = MAX(rotation->whole_ns, rotation->context.zero_ns);

	return (double)(until_ns - MIN(since_ns, until_ns)) / NS_PER_SECOND;
}

static void report_recovery(struct rotation *rotation)
{
	rotation->is_failing = false;
	cli_error(rotation->series->cli, "%s: recording again; %.1f s were lost",
	          out_string(&rotation->series->path),
	          seconds_lost(rotation, rotation->start.from_ns));
}

/* At least half of a file is new events, however many names it has to repeat. */
static bool is_full(const struct rotation *rotation, uint64_t size)
{
	uint64_t limit = rotation->step.bytes;

	return limit && size >= limit && size - rotation->context_bytes >= limit / 2;
}

static void write_round(struct rotation *rotation, struct drain_round round)
{
	struct mlpd_error error;

	if (rotation->file.output.end_round(&rotation->file.output, round, &error) < 0) {
		lose_part(rotation, &error);
		return;
	}

	uint64_t size = record_series_size(rotation->series);
	if (is_full(rotation, size))
		rotation->output.due_ns = MIN(rotation->output.due_ns, round.began_ns);
	if (!round.is_complete)
		return;
	if (rotation->is_failing)
		report_recovery(rotation);
	rotation->whole_bytes = size;
	rotation->whole_ns = round.began_ns;
}

static void mark_end(struct rotation *rotation, struct drain_round round)
{
	struct mlpd_event mark = {.time_ns = round.began_ns};
	char room[ANNOTATION_BYTES];

	annotation_format(&mark, &(struct annotation){.kind = ANNOTATION_CONTINUED}, room);
	drain_output_put_event(&rotation->file.output, &rotation->context.reader.decoder.dialect,
	                       &mark);
	write_round(rotation, round);
}

/* While the recording is stopped, new files would only push the last recorded events out. */
static void cut_or_postpone(struct rotation *rotation, struct drain_round round)
{
	if (round.is_paused && rotation->state == PART_OPEN &&
	    !is_full(rotation, rotation->whole_bytes)) {
		rotation->output.due_ns = next_step_ns(rotation);
	} else if (!cut_guard_allows(&rotation->context.guard, round.began_ns)) {
		rotation->output.due_ns = monotonic_ns() + POSTPONE_NS;
	} else {
		if (rotation->state == PART_OPEN)
			mark_end(rotation, round);
		end_part(rotation);
		rotation->start.from_ns = round.began_ns;
	}
}

static int end_round(struct drain_output *output, struct drain_round round,
                     struct mlpd_error *error)
{
	struct rotation *rotation = (struct rotation *)output;

	if (rotation->state == PART_OPEN)
		write_round(rotation, round);
	if (round.is_complete && round.began_ns >= output->due_ns)
		cut_or_postpone(rotation, round);
	if (round.is_complete)
		record_series_prune(rotation->series, round.began_ns);
	return record_context_end_round(&rotation->context, round, error);
}

void rotation_open(struct rotation *rotation, struct record_series *series, struct extent step)
{
	*rotation = (struct rotation){.output = {put_header, put_buffer, end_round, DRAIN_NEVER},
	                              .series = series,
	                              .step = step,
	                              .start.gzip = series->cli->gzip};
}

bool rotation_close(struct rotation *rotation)
{
	end_part(rotation);
	if (rotation->is_failing)
		cli_error(rotation->series->cli, "the last %.1f s were lost",
		          seconds_lost(rotation, monotonic_ns()));
	record_context_free(&rotation->context);
	return !rotation->has_lost;
}

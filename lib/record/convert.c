/* Reads the spooled trace, and writes it through the converter. */
#include "record/convert.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/error.h"
#include "convert/convert.h"

/*
 * An event source for the agent's trace that moves the offsets of sampled frames to where old
 * versions have them.
 */
struct spooled {
	struct event_source source;
	struct mlpd_reader *reader;
	struct arena arena; /* holds the current batch */
};

/*
 * Under the agent's option `offsets`, a sample's address is followed by an offset for each frame.
 */
static bool has_offsets(const struct mlpd_event *event)
{
	return event->kind == MLPD_SAMPLE && event->sample.stack.depth &&
	       event->sample.count == 1 + event->sample.stack.depth;
}

static bool move_offsets(struct arena *arena, struct mlpd_sample *sample)
{
	struct mlpd_offset *offsets = arena_alloc(arena, sample->stack.depth, sizeof(*offsets));

	for (size_t i = 0; offsets && i < sample->stack.depth; i++)
		offsets[i] = (struct mlpd_offset){.native = (int64_t)sample->ips[1 + i]};
	sample->stack.offsets = offsets;
	sample->count = 1;
	return offsets;
}

static int next(struct event_source *source, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct spooled *spooled = (struct spooled *)source;
	struct mlpd_event *copy = NULL;
	int result;

	do
		result = mlpd_reader_next_batch(spooled->reader, events, count, error);
	while (result < 0 && error_is_passable(error));

	arena_reset(&spooled->arena);
	for (size_t i = 0; result > 0 && i < *count; i++) {
		if (!has_offsets(&(*events)[i]))
			continue;
		if (!copy) {
			copy = arena_alloc(&spooled->arena, *count, sizeof(*copy));
			if (!copy)
				return error_memory(error);
			*events = memcpy(copy, *events, *count * sizeof(*copy));
		}
		if (!move_offsets(&spooled->arena, &copy[i].sample))
			return error_memory(error);
	}
	return result;
}

static int rewind_spooled(struct event_source *source, struct mlpd_error *error)
{
	return mlpd_reader_rewind(((struct spooled *)source)->reader, error);
}

/* Old versions name the hardware event in each sample; the agent names it only in the header. */
static int write_event(struct mlpd_writer *writer, const struct mlpd_event *event,
                       uint32_t sample_kind, struct mlpd_error *error)
{
	if (event->kind != MLPD_SAMPLE || !event->sample.kind || !sample_kind)
		return mlpd_writer_write(writer, event, error);

	struct mlpd_event sample = *event;
	sample.sample.kind = sample_kind;
	return mlpd_writer_write(writer, &sample, error);
}

static int write_all(struct event_source *source, int fd, bool gzip, uint32_t sample_kind,
                     struct mlpd_error *error)
{
	struct mlpd_writer_options options = {.size = sizeof(options),
	                                      .flags = gzip ? MLPD_WRITE_GZIP : 0};
	struct mlpd_writer *writer = mlpd_writer_open_fd(fd, &options, error);
	const struct mlpd_event *events;
	size_t count;
	int result = writer ? 0 : -1;

	while (result >= 0 && (result = source->next(source, &events, &count, error)) > 0)
		for (size_t i = 0; i < count && result >= 0; i++)
			result = write_event(writer, &events[i], sample_kind, error);
	return mlpd_writer_close(writer, result < 0 ? NULL : error) < 0 ? -1 : result;
}

int record_convert(const struct record_plan *plan, int from, int to, bool gzip,
                   struct mlpd_error *error)
{
	struct spooled spooled = {.source = {.next = next, .rewind = rewind_spooled}};
	struct convert *convert = NULL;
	int result = -1;

	if (lseek(from, 0, SEEK_SET) < 0)
		return error_system(error, errno, "cannot read the recording");
	spooled.reader = mlpd_reader_open_fd(from, NULL, error);
	if (spooled.reader)
		convert = convert_open(&spooled.source, plan->convert_to, error);
	if (convert)
		result = write_all(convert_source(convert), to, gzip, plan->settings.sample_kind,
		                   error);
	convert_close(convert);
	mlpd_reader_close(spooled.reader);
	arena_free(&spooled.arena);
	return result;
}

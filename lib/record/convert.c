/* Reads the spooled trace, and writes it through the converter. */
#include "record/convert.h"

#include <errno.h>

#include <unistd.h>

#include "base/arena.h"
#include "base/error.h"
#include "convert/convert.h"

/* The agent's trace, with the parts of each sample moved to where old versions have them. */
struct spooled {
	struct event_source source;
	struct mlpd_reader *reader;
	uint32_t sample_kind; /* the hardware event, which the agent names only in the header */
	struct arena arena;   /* holds the current batch */
};

/* False when memory runs out. */
static bool rearrange(struct spooled *spooled, struct mlpd_sample *sample)
{
	size_t depth = sample->stack.depth;

	sample->kind = spooled->sample_kind;
	/* Under the agent's option `offsets`, an offset for each frame follows the address. */
	if (!depth || sample->count != 1 + depth)
		return true;

	struct mlpd_offset *offsets = arena_alloc(&spooled->arena, depth, sizeof(*offsets));
	for (size_t i = 0; offsets && i < depth; i++)
		offsets[i] = (struct mlpd_offset){.native = (int64_t)sample->ips[1 + i]};
	sample->stack.offsets = offsets;
	sample->count = 1;
	return offsets;
}

static int next(struct event_source *source, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct spooled *spooled = (struct spooled *)source;
	int result;

	do
		result = mlpd_reader_next_batch(spooled->reader, events, count, error);
	while (result < 0 && error_is_passable(error));
	if (result <= 0)
		return result;
	arena_reset(&spooled->arena);

	struct mlpd_event *copy = arena_alloc(&spooled->arena, *count, sizeof(*copy));
	if (!copy)
		return error_memory(error);
	*events = memcpy(copy, *events, *count * sizeof(*copy));
	for (size_t i = 0; i < *count; i++)
		if (copy[i].kind == MLPD_SAMPLE && !rearrange(spooled, &copy[i].sample))
			return error_memory(error);
	return 1;
}

static int rewind_spooled(struct event_source *source, struct mlpd_error *error)
{
	return mlpd_reader_rewind(((struct spooled *)source)->reader, error);
}

static int write_all(struct event_source *source, int fd, bool gzip, struct mlpd_error *error)
{
	struct mlpd_writer_options options = {.size = sizeof(options),
	                                      .flags = gzip ? MLPD_WRITE_GZIP : 0};
	struct mlpd_writer *writer = mlpd_writer_open_fd(fd, &options, error);
	const struct mlpd_event *events;
	size_t count;
	int result = writer ? 0 : -1;

	while (result >= 0 && (result = source->next(source, &events, &count, error)) > 0)
		result = mlpd_writer_write_batch(writer, events, count, error);
	return mlpd_writer_close(writer, result < 0 ? NULL : error) < 0 ? -1 : result;
}

int record_convert(const struct record_plan *plan, int from, int to, bool gzip,
                   struct mlpd_error *error)
{
	struct spooled spooled = {.source = {.next = next, .rewind = rewind_spooled},
	                          .sample_kind = plan->settings.sample_kind};
	struct event_source *convert = NULL;
	struct convert_report losses;
	int result = -1;

	if (lseek(from, 0, SEEK_SET) < 0)
		return error_system(error, errno, "cannot read the recording");
	spooled.reader = mlpd_reader_open_fd(from, NULL, error);
	if (spooled.reader)
		convert = convert_open(&spooled.source, plan->convert_to, &losses, error);
	if (convert)
		result = write_all(convert, to, gzip, error);
	convert_close(convert);
	mlpd_reader_close(spooled.reader);
	arena_free(&spooled.arena);
	return result;
}

/* The public reader: picks the framer or the line reader, and hands their events out. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "stream/framer.h"
#include "stream/lines.h"
#include "stream/options.h"
#include "stream/sniff.h"

/* Small enough to stay in the first-level cache until the caller has seen it. */
#define BATCH_EVENTS 192

struct mlpd_reader {
	struct source source;
	bool owns_fd;
	enum form form;
	bool failed;
	struct framer framer;
	struct lines lines;
	size_t taken, count;
	struct mlpd_event events[BATCH_EVENTS];
};

static struct mlpd_reader *create(struct mlpd_reader_options *ours,
                                  const struct mlpd_reader_options *theirs,
                                  struct mlpd_error *error)
{
	if (options_copy(ours, sizeof(*ours), MLPD_READ_REWINDABLE, theirs, error) < 0)
		return NULL;

	struct mlpd_reader *reader = calloc(1, sizeof(*reader));
	if (!reader)
		error_memory(error);
	return reader;
}

struct mlpd_reader *mlpd_reader_open_fd(int fd, const struct mlpd_reader_options *options,
                                        struct mlpd_error *error)
{
	struct mlpd_reader_options ours;
	struct mlpd_reader *reader = create(&ours, options, error);

	if (reader && origin_open_fd(&reader->source.origin, fd, &ours, error) < 0) {
		free(reader);
		return NULL;
	}
	return reader;
}

struct mlpd_reader *mlpd_reader_open(const char *path, const struct mlpd_reader_options *options,
                                     struct mlpd_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		error_system(error, errno, "cannot open");
		return NULL;
	}

	struct mlpd_reader *reader = mlpd_reader_open_fd(fd, options, error);
	if (reader)
		reader->owns_fd = true;
	else
		close(fd);
	return reader;
}

struct mlpd_reader *mlpd_reader_open_memory(const void *data, size_t size,
                                            const struct mlpd_reader_options *options,
                                            struct mlpd_error *error)
{
	struct mlpd_reader_options ours;
	struct mlpd_reader *reader = create(&ours, options, error);

	if (reader)
		origin_open_memory(&reader->source.origin, data, size);
	return reader;
}

static int read_in_form(struct mlpd_reader *reader, struct mlpd_error *error)
{
	if (!reader->form)
		reader->form = sniff_form(&reader->source, error);
	if (reader->form == FORM_MLPD)
		return framer_next(&reader->framer, &reader->source, reader->events, BATCH_EVENTS,
		                   &reader->count, error);
	reader->count = 1;
	return reader->form ? lines_next(&reader->lines, &reader->source, reader->events, error)
	                    : -1;
}

static void forget_form(struct mlpd_reader *reader)
{
	framer_free(&reader->framer);
	lines_free(&reader->lines);
	reader->form = FORM_UNKNOWN;
}

/* Each form ends before the input does if a trace in the other was joined on. */
static int read_batch(struct mlpd_reader *reader, struct mlpd_error *error)
{
	int result;

	while ((result = read_in_form(reader, error)) == 0 && source_fill(&reader->source, 1))
		forget_form(reader);
	return result;
}

/* Returns 1 once there are events that have not been taken. */
static int refill(struct mlpd_reader *reader, struct mlpd_error *error)
{
	struct mlpd_error failure;

	if (reader->taken < reader->count)
		return 1;

	int result = reader->failed ? 0 : read_batch(reader, &failure);
	reader->taken = 0;
	if (result <= 0)
		reader->count = 0;
	if (result < 0) {
		/* Input that stopped for want of memory only seems to be bad. */
		if (reader->source.failure.code == MLPD_ERROR_MEMORY)
			error_memory(&failure);
		reader->failed =
			failure.code != MLPD_ERROR_CUT && failure.code != MLPD_ERROR_DAMAGED;
		if (error)
			*error = failure;
	}
	return result;
}

int mlpd_reader_next(struct mlpd_reader *reader, const struct mlpd_event **event,
                     struct mlpd_error *error)
{
	int result = refill(reader, error);

	*event = result > 0 ? &reader->events[reader->taken++] : NULL;
	return result;
}

int mlpd_reader_next_batch(struct mlpd_reader *reader, const struct mlpd_event **events,
                           size_t *count, struct mlpd_error *error)
{
	int result = refill(reader, error);

	*events = &reader->events[reader->taken];
	*count = reader->count - reader->taken;
	reader->taken = reader->count;
	return result;
}

int mlpd_reader_rewind(struct mlpd_reader *reader, struct mlpd_error *error)
{
	if (source_rewind(&reader->source, error) < 0)
		return -1;
	forget_form(reader);
	reader->failed = false;
	reader->taken = reader->count = 0;
	return 0;
}

uint64_t mlpd_reader_position(const struct mlpd_reader *reader)
{
	return reader->source.origin.position;
}

void mlpd_reader_close(struct mlpd_reader *reader)
{
	if (!reader)
		return;
	if (reader->owns_fd)
		close(reader->source.origin.fd);
	source_close(&reader->source);
	forget_form(reader);
	free(reader);
}

/* The public reader: picks the framer or the line reader, and hands their events out. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "stream/lines.h"
#include "stream/options.h"
#include "stream/readahead.h"
#include "stream/sniff.h"
#include "stream/steps.h"
#include "wire/backtrace_cache.h"

struct mlpd_reader {
	struct input_window input;
	bool owns_fd, gives_steps;
	bool lacks_threads; /* a thread could not be started */
	enum form form;
	bool failed;
	struct framer framer;
	struct backtrace_cache backtraces;
	uint64_t *encoded; /* the offsets of mlpd_reader_keep_encoded */
	struct lines lines;
	struct readahead *ahead; /* if set, owns the input and the framer */
	struct arena arena;      /* without readahead, holds the data of `batch` */
	struct mlpd_event batch[BATCH_EVENTS];
	struct steps steps;
	const struct mlpd_event *events; /* not yet handed to the caller */
	size_t count;
};

static struct mlpd_reader *create(struct mlpd_reader_options *ours,
                                  const struct mlpd_reader_options *theirs,
                                  struct mlpd_error *error)
{
	if (options_copy(ours, sizeof(*ours), MLPD_READ_REWINDABLE | MLPD_READ_STEPS, theirs,
	                 error) < 0)
		return NULL;

	struct mlpd_reader *reader = calloc(1, sizeof(*reader));
	if (!reader) {
		error_memory(error);
		return NULL;
	}
	reader->framer.backtraces = &reader->backtraces;
	reader->gives_steps = ours->flags & MLPD_READ_STEPS;
	return reader;
}

struct mlpd_reader *mlpd_reader_open_fd(int fd, const struct mlpd_reader_options *options,
                                        struct mlpd_error *error)
{
	struct mlpd_reader_options ours;
	struct mlpd_reader *reader = create(&ours, options, error);

	if (reader && raw_input_open_fd(&reader->input.raw, fd, &ours, error) < 0) {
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
		raw_input_open_memory(&reader->input.raw, data, size, &ours);
	return reader;
}

static void stop_ahead(struct mlpd_reader *reader)
{
	readahead_stop(reader->ahead);
	reader->ahead = NULL;
}

static int read_mlpd(struct mlpd_reader *reader, struct mlpd_error *error)
{
	if (!reader->ahead && !reader->lacks_threads && reader->framer.started &&
	    input_window_allows_thread(&reader->input)) {
		reader->ahead = readahead_start(&reader->framer, &reader->input);
		reader->lacks_threads = !reader->ahead;
	}
	if (!reader->ahead) {
		arena_reset(&reader->arena);
		return framer_next(&reader->framer, &reader->input, &reader->arena, reader->batch,
		                   &reader->count, error);
	}

	int result = readahead_next(reader->ahead, &reader->events, &reader->count, error);
	if (result == 0)
		stop_ahead(reader);
	return result;
}

static int read_in_form(struct mlpd_reader *reader, struct mlpd_error *error)
{
	struct input_window *input = &reader->input;

	reader->events = reader->batch;
	if (!reader->form && sniff_form(input, &reader->form, error) < 0)
		return input_window_check_memory(input, error);
	if (reader->form == FORM_MLPD)
		return read_mlpd(reader, error);
	reader->count = 1;

	int result = lines_next(&reader->lines, input, reader->batch, error);
	return result < 0 ? input_window_check_memory(input, error) : result;
}

static void forget_form(struct mlpd_reader *reader)
{
	reader->framer = (struct framer){.backtraces = &reader->backtraces,
	                                 .encoded = reader->framer.encoded};
	lines_free(&reader->lines);
	reader->form = FORM_UNKNOWN;
}

/* MLPD can be followed by an appended JSON Lines trace, and JSON Lines by MLPD. */
static int read_batch(struct mlpd_reader *reader, struct mlpd_error *error)
{
	int result;

	while ((result = read_in_form(reader, error)) == 0 && input_window_fill(&reader->input, 1))
		forget_form(reader);
	return result;
}

/* Returns 1 once there are events to hand to the caller. */
static int refill(struct mlpd_reader *reader, struct mlpd_error *error)
{
	struct mlpd_error failure;

	if (reader->count || (reader->count = steps_next(&reader->steps, &reader->events)))
		return 1;

	int result = reader->failed ? 0 : read_batch(reader, &failure);
	if (result <= 0) {
		reader->count = 0;
	} else if (!reader->gives_steps) {
		steps_begin(&reader->steps, reader->events, reader->count);
		reader->count = steps_next(&reader->steps, &reader->events);
	}
	if (result < 0) {
		reader->failed = !error_is_passable(&failure);
		if (error)
			*error = failure;
	}
	return result;
}

int mlpd_reader_next(struct mlpd_reader *reader, const struct mlpd_event **event,
                     struct mlpd_error *error)
{
	int result = refill(reader, error);

	*event = NULL;
	if (result > 0) {
		*event = reader->events++;
		reader->count--;
	}
	return result;
}

int mlpd_reader_next_batch(struct mlpd_reader *reader, const struct mlpd_event **events,
                           size_t *count, struct mlpd_error *error)
{
	int result = refill(reader, error);

	*events = reader->events;
	*count = reader->count;
	reader->count = 0;
	return result;
}

int mlpd_reader_rewind(struct mlpd_reader *reader, struct mlpd_error *error)
{
	if (raw_input_check_rewind(&reader->input.raw, error) < 0)
		return -1;
	stop_ahead(reader);
	steps_begin(&reader->steps, NULL, 0);
	reader->count = 0;
	reader->framer.encoded = (struct offsets){0};
	forget_form(reader);
	reader->failed = input_window_rewind(&reader->input, error) < 0;
	return reader->failed ? -1 : 0;
}

int mlpd_reader_keep_encoded(struct mlpd_reader *reader, const uint64_t *offsets, size_t count,
                             struct mlpd_error *error)
{
	if (reader->form)
		return error_set(error, MLPD_ERROR_INVALID, 0,
		                 "buffers can be kept encoded only from the start of the input");
	for (size_t i = 1; i < count; i++)
		if (offsets[i] < offsets[i - 1])
			return error_set(error, MLPD_ERROR_INVALID, 0, "the offsets do not ascend");

	uint64_t *copy = reallocarray(reader->encoded, count + 1, sizeof(*copy));
	if (!copy)
		return error_memory(error);
	if (count)
		memcpy(copy, offsets, count * sizeof(*copy));
	reader->encoded = copy;
	reader->framer.encoded = (struct offsets){copy, copy + count};
	return 0;
}

uint64_t mlpd_reader_position(const struct mlpd_reader *reader)
{
	return reader->ahead ? readahead_position(reader->ahead)
	                     : input_window_position(&reader->input);
}

void mlpd_reader_close(struct mlpd_reader *reader)
{
	if (!reader)
		return;
	stop_ahead(reader);
	forget_form(reader);
	input_window_close(&reader->input);
	if (reader->owns_fd)
		close(reader->input.raw.fd);
	free(reader->encoded);
	backtrace_cache_free(&reader->backtraces);
	arena_free(&reader->arena);
	free(reader);
}

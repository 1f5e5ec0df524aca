/* The public writer: sends events through the packer or the JSON printer to a sink. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "stream/options.h"
#include "stream/packer.h"
#include "stream/sink.h"
#include "stream/steps.h"
#include "json/print.h"

#define LINES_BYTES (60U << 10)

struct mlpd_writer {
	struct sink sink;
	bool owns_fd, jsonl;
	struct packer packer;
	struct printer printer;
	struct out lines; /* a buffer, so that a bad line can be taken back */
	struct steps steps;
};

struct mlpd_writer *mlpd_writer_open_fd(int fd, const struct mlpd_writer_options *options,
                                        struct mlpd_error *error)
{
	const uint64_t known_flags = MLPD_WRITE_JSONL | MLPD_WRITE_GZIP;
	struct mlpd_writer_options ours;

	if (options_copy(&ours, sizeof(ours), known_flags, options, error) < 0)
		return NULL;

	struct mlpd_writer *writer = calloc(1, sizeof(*writer));
	if (!writer ||
	    sink_open(&writer->sink, fd, ours.flags & MLPD_WRITE_GZIP ? GZIP_USUAL : GZIP_NONE,
	              (unsigned)MIN(ours.jobs, UINT_MAX), error) < 0) {
		free(writer);
		error_memory(error);
		return NULL;
	}
	writer->jsonl = ours.flags & MLPD_WRITE_JSONL;
	return writer;
}

struct mlpd_writer *mlpd_writer_open(const char *path, const struct mlpd_writer_options *options,
                                     struct mlpd_error *error)
{
	/* The file is opened last, so that bad options do not empty it. */
	struct mlpd_writer *writer = mlpd_writer_open_fd(-1, options, error);

	if (!writer)
		return NULL;
	writer->sink.fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	writer->owns_fd = writer->sink.fd >= 0;
	if (writer->owns_fd)
		return writer;
	error_system(error, errno, "cannot create");
	mlpd_writer_close(writer, NULL);
	return NULL;
}

static void flush_lines(struct mlpd_writer *writer)
{
	sink_put(&writer->sink, writer->lines.data, writer->lines.length);
	writer->lines.length = 0;
}

static int write_line(struct mlpd_writer *writer, const struct mlpd_event *event,
                      struct mlpd_error *error)
{
	struct out *lines = &writer->lines;
	size_t before = lines->length;
	int result = print_event(&writer->printer, lines, event, error);

	if (result == 0 && lines->errnum)
		result = error_memory(error);
	if (result == 0 && lines->length - before > MLPD_MAX_BUFFER_BYTES + 1)
		result = error_set(error, MLPD_ERROR_INVALID, 0,
		                   "one %s event is past the limit of 256 MiB for a line",
		                   mlpd_kind_name(event->kind));
	if (result < 0)
		lines->length = before;
	else if (lines->length >= LINES_BYTES)
		flush_lines(writer);
	return result;
}

static int write_event(struct mlpd_writer *writer, const struct mlpd_event *event,
                       struct mlpd_error *error)
{
	if (event->kind == MLPD_HEADER && !event->header)
		return error_set(error, MLPD_ERROR_INVALID, 0, "the header event has no header");
	if (event->kind == MLPD_BUFFER && event->flags & MLPD_HAS_PAYLOAD && writer->jsonl)
		return kind_error(error, MLPD_ERROR_INVALID, MLPD_BUFFER, "payload",
		                  "cannot be written as JSON Lines");

	int result = writer->jsonl ? write_line(writer, event, error)
	                           : packer_write(&writer->packer, &writer->sink.out, event, error);
	/* An event that was lost for lack of memory leaves the output incomplete. */
	if (writer->lines.errnum || writer->packer.payload.errnum)
		writer->sink.out.errnum = ENOMEM;
	return result < 0 ? -1 : sink_check(&writer->sink, error);
}

/* For events that have no steps. */
static int write_events(struct mlpd_writer *writer, const struct mlpd_event *events, size_t count,
                        struct mlpd_error *error)
{
	for (size_t i = 0; i < count;) {
		size_t calls = writer->jsonl
		                       ? print_calls(&writer->printer, &writer->lines, events + i,
		                                     count - i)
		                       : packer_write_calls(&writer->packer, events + i, count - i);

		if (!calls && write_event(writer, &events[i], error) < 0)
			return -1;
		if (writer->lines.length >= LINES_BYTES)
			flush_lines(writer);
		i += calls ? calls : 1;
	}
	return sink_check(&writer->sink, error);
}

static bool has_steps(const struct mlpd_event *event)
{
	return event->flags & MLPD_HAS_STEPS && event->kind == MLPD_ENTER;
}

/* Writes the enter, and then each of its steps as an event. */
static int write_steps(struct mlpd_writer *writer, const struct mlpd_event *enter,
                       struct mlpd_error *error)
{
	const struct mlpd_event *events;

	if (enter->call.count && !enter->call.steps)
		return kind_error(error, MLPD_ERROR_INVALID, MLPD_ENTER, "steps", "is missing");
	for (size_t i = 0; i < enter->call.count; i++)
		if (!kind_is_call(enter->call.steps[i].kind))
			return kind_error(error, MLPD_ERROR_INVALID, MLPD_ENTER, "steps",
			                  "has a step that is no enter, leave or unwind");
	steps_begin(&writer->steps, enter, 1);
	for (size_t count; (count = steps_next(&writer->steps, &events));)
		if (write_events(writer, events, count, error) < 0)
			return -1;
	return 0;
}

int mlpd_writer_write(struct mlpd_writer *writer, const struct mlpd_event *event,
                      struct mlpd_error *error)
{
	return has_steps(event) ? write_steps(writer, event, error)
	                        : write_event(writer, event, error);
}

int mlpd_writer_write_batch(struct mlpd_writer *writer, const struct mlpd_event *events,
                            size_t count, struct mlpd_error *error)
{
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		if (!has_steps(&events[i]))
			continue;
		if (write_events(writer, events + first, i - first, error) < 0 ||
		    write_steps(writer, &events[i], error) < 0)
			return -1;
		first = i + 1;
	}
	return write_events(writer, first ? events + first : events, count - first, error);
}

int mlpd_writer_flush(struct mlpd_writer *writer, struct mlpd_error *error)
{
	flush_lines(writer);
	packer_end_buffer(&writer->packer, &writer->sink.out);
	return sink_flush(&writer->sink, error);
}

int mlpd_writer_close(struct mlpd_writer *writer, struct mlpd_error *error)
{
	if (!writer)
		return 0;
	flush_lines(writer);
	packer_end_buffer(&writer->packer, &writer->sink.out);

	int result = sink_finish(&writer->sink, error);
	if (writer->owns_fd && close(writer->sink.fd) < 0 && result == 0)
		result = error_system(error, errno, "cannot write");
	sink_free(&writer->sink);
	out_free(&writer->packer.payload);
	out_free(&writer->lines);
	free(writer);
	return result;
}

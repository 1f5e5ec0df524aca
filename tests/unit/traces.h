/* Making traces in memory and reading them back, with nothing but the public calls. */
#ifndef UNIT_TRACES_H
#define UNIT_TRACES_H

#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "check.h"
#include "mlpd.h"

#define BUFFER_HEADER 48
#define LENGTH_AT 4 /* in that header */

/* All zero is empty. A NUL follows the data, so that text can be used as it is. */
struct bytes {
	char *data;
	size_t size;
};

static inline void append(struct bytes *bytes, const void *data, size_t size)
{
	char *grown = realloc(bytes->data, bytes->size + size + 1);

	CHECK(grown);
	if (size)
		memcpy(grown + bytes->size, data, size);
	bytes->data = grown;
	bytes->size += size;
	grown[bytes->size] = '\0';
}

/* Adds one gzip member. */
static inline void append_gzip(struct bytes *bytes, const void *data, size_t size)
{
	z_stream z = {.next_in = (Bytef *)data, .avail_in = (uInt)size};

	CHECK(deflateInit2(&z, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY) == Z_OK);
	for (int status = Z_OK; status == Z_OK;) {
		Bytef packed[4096];

		z.next_out = packed;
		z.avail_out = sizeof(packed);
		status = deflate(&z, Z_FINISH);
		append(bytes, packed, sizeof(packed) - z.avail_out);
	}
	deflateEnd(&z);
}

static inline struct bytes contents(int fd)
{
	struct bytes bytes = {0};
	char block[1 << 16];
	ssize_t got;

	do {
		got = pread(fd, block, sizeof(block), (off_t)bytes.size);
		CHECK(got >= 0);
		append(&bytes, block, (size_t)got);
	} while (got);
	return bytes;
}

/* Valid until the next call. */
static inline const char *data_path(const char *name)
{
	static char path[4096];
	const char *folder = getenv("DATA");

	CHECK(folder);
	snprintf(path, sizeof(path), "%s/%s.mlpd.gz", folder, name);
	return path;
}

/* A writer to a file in memory. */
struct draft {
	struct mlpd_writer *writer;
	int fd;
};

static inline struct draft draft_open(uint64_t flags)
{
	struct mlpd_writer_options options = {sizeof(options), .flags = flags};
	struct draft draft = {.fd = memfd_create("draft", 0)};

	CHECK(draft.fd >= 0);
	draft.writer = mlpd_writer_open_fd(draft.fd, &options, NULL);
	CHECK(draft.writer);
	return draft;
}

static inline void draft_add(struct draft draft, const struct mlpd_event *event)
{
	struct mlpd_error error;

	if (mlpd_writer_write(draft.writer, event, &error) < 0)
		CHECK_FAIL("%s", error.message);
}

/* Begins with a header whose time zero is 1000. */
static inline struct draft draft_of_version(uint32_t version, uint64_t flags)
{
	struct draft draft = draft_open(flags);
	struct mlpd_header header;

	CHECK(mlpd_header_init(&header, version, NULL) == 0);
	header.zero_ns = 1000;
	draft_add(draft, &(struct mlpd_event){.kind = MLPD_HEADER, .header = &header});
	return draft;
}

/* Ends the open buffer and returns the size so far. */
static inline size_t draft_flush(struct draft draft)
{
	CHECK(mlpd_writer_flush(draft.writer, NULL) == 0);
	return (size_t)lseek(draft.fd, 0, SEEK_CUR);
}

static inline struct bytes draft_close(struct draft draft)
{
	CHECK(mlpd_writer_close(draft.writer, NULL) == 0);

	struct bytes bytes = contents(draft.fd);
	close(draft.fd);
	return bytes;
}

/* All that a reader gave. */
struct read_result {
	char *lines; /* the events as JSON Lines; the caller frees it */
	size_t events, kinds[MLPD_AOT_ID + 1];
	size_t errors;
	struct mlpd_error error; /* the first */
};

static inline struct read_result read_rest(struct mlpd_reader *reader)
{
	struct draft draft = draft_open(MLPD_WRITE_JSONL);
	struct read_result reading = {0};
	const struct mlpd_event *event;
	struct mlpd_error error;

	CHECK(reader);
	for (int result; (result = mlpd_reader_next(reader, &event, &error));) {
		if (result > 0) {
			draft_add(draft, event);
			reading.events++;
			reading.kinds[event->kind]++;
		} else if (!reading.errors++) {
			reading.error = error;
		}
	}
	reading.lines = draft_close(draft).data;
	return reading;
}

static inline struct read_result read_and_close(struct mlpd_reader *reader)
{
	struct read_result reading = read_rest(reader);

	mlpd_reader_close(reader);
	return reading;
}

static inline struct read_result read_memory(const void *data, size_t size)
{
	return read_and_close(mlpd_reader_open_memory(data, size, NULL, NULL));
}

/* Frees the reading. */
static inline void check_clean(struct read_result reading, const char *lines)
{
	CHECK_TEXT(reading.error.message, "");
	CHECK_TEXT(reading.lines, lines);
	free(reading.lines);
}

/* The reading met just this one error. Frees it. */
static inline void check_error(struct read_result reading, int code, size_t offset,
                               const char *part)
{
	CHECK_HOLDS(reading.error.message, part);
	CHECK_NUMBER(reading.error.code, code);
	CHECK_NUMBER(reading.error.offset, offset);
	CHECK_NUMBER(reading.errors, 1);
	free(reading.lines);
}

/* The first two events of each kind in a real trace, eight to a buffer at most. */
static inline struct bytes small_trace(const char *name, uint64_t flags)
{
	struct mlpd_reader *reader = mlpd_reader_open(data_path(name), NULL, NULL);
	struct draft draft = draft_open(flags);
	size_t seen[MLPD_AOT_ID + 1] = {0}, count = 0;
	const struct mlpd_event *event;

	CHECK(reader);
	while (mlpd_reader_next(reader, &event, NULL) > 0) {
		if (event->kind == MLPD_BUFFER || event->kind == MLPD_COUNTER_INFO ||
		    seen[event->kind]++ >= 2)
			continue;
		draft_add(draft, event);
		if (++count % 8 == 0)
			draft_flush(draft);
	}
	mlpd_reader_close(reader);
	CHECK(count > 20);
	return draft_close(draft);
}

/* Copies all events but the buffers. Closes the reader. */
static inline struct bytes without_buffers(struct mlpd_reader *reader, uint64_t flags)
{
	struct draft draft = draft_open(flags);
	const struct mlpd_event *event;

	for (int result; (result = mlpd_reader_next(reader, &event, NULL));) {
		CHECK(result == 1);
		if (event->kind != MLPD_BUFFER)
			draft_add(draft, event);
	}
	mlpd_reader_close(reader);
	return draft_close(draft);
}

static inline size_t header_size(struct bytes trace)
{
	const char *buffer = memmem(trace.data, trace.size, "\1LPM", 4);

	CHECK(buffer);
	return (size_t)(buffer - trace.data);
}

#endif

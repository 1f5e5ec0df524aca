/* Reading sound input: where it comes from, how it is packed, and reading it again. */
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "traces.h"

static const struct mlpd_reader_options rewindable = {.size = sizeof(rewindable),
                                                      .flags = MLPD_READ_REWINDABLE};

/* Returns a pipe that a child fills. With a `step` of 1, every read gets a single byte. */
static int piped(struct bytes bytes, size_t step)
{
	int ends[2];

	CHECK((step == 1 ? socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) : pipe(ends)) == 0);

	pid_t child = fork();
	CHECK(child >= 0);
	if (child == 0) {
		close(ends[0]);
		for (size_t at = 0; at < bytes.size; at += step)
			if (write(ends[1], bytes.data + at,
			          step < bytes.size - at ? step : bytes.size - at) < 0)
				_exit(1);
		_exit(0);
	}
	close(ends[1]);
	return ends[0];
}

static struct read_result read_piped(struct bytes bytes, size_t step)
{
	int fd = piped(bytes, step);

	CHECK(fcntl(fd, F_SETFL, O_NONBLOCK) == 0);

	struct read_result reading = read_and_close(mlpd_reader_open_fd(fd, NULL, NULL));
	CHECK(close(fd) == 0);
	wait(NULL);
	return reading;
}

static struct bytes load(const char *name)
{
	int fd = open(data_path(name), O_RDONLY);
	struct bytes bytes = contents(fd);

	close(fd);
	return bytes;
}

static void sources(void)
{
	struct bytes packed = load("v17-calls");
	struct read_result wanted =
		read_and_close(mlpd_reader_open(data_path("v17-calls"), NULL, NULL));
	int fd = open(data_path("v17-calls"), O_RDONLY);

	CHECK_NUMBER(wanted.errors, 0);
	CHECK_NUMBER(wanted.kinds[MLPD_THROW], 12);
	CHECK_HOLDS(wanted.lines, "\"name\":\"γάμμα 線程\"");
	check_clean(read_and_close(mlpd_reader_open_fd(fd, NULL, NULL)), wanted.lines);
	CHECK(close(fd) == 0);
	check_clean(read_memory(packed.data, packed.size), wanted.lines);
	check_clean(read_piped(packed, 1000), wanted.lines);
	check_clean(read_memory(wanted.lines, strlen(wanted.lines)), wanted.lines);
	free(wanted.lines);
	free(packed.data);
}

static void batches(void)
{
	struct bytes packed = load("v11-alloc");
	struct read_result wanted = read_memory(packed.data, packed.size);
	struct mlpd_reader *reader = mlpd_reader_open_memory(packed.data, packed.size, NULL, NULL);
	struct draft draft = draft_open(MLPD_WRITE_JSONL);
	const struct mlpd_event *events;
	size_t count;

	CHECK_NUMBER(mlpd_reader_position(reader), 0);
	while (mlpd_reader_next_batch(reader, &events, &count, NULL) > 0) {
		CHECK(events->kind == MLPD_HEADER ? count == 1 : count >= 1);
		for (size_t i = 0; i < count; i++)
			draft_add(draft, &events[i]);
		if (mlpd_reader_next(reader, &events, NULL) > 0)
			draft_add(draft, events);
	}
	CHECK_NUMBER(count, 0);
	CHECK_NUMBER(mlpd_reader_position(reader), packed.size);
	mlpd_reader_close(reader);

	struct bytes lines = draft_close(draft);
	check_clean(wanted, lines.data);
	free(lines.data);
	free(packed.data);
}

static void gzip_members(void)
{
	struct bytes trace = small_trace("v17-extras", 0);
	struct read_result wanted = read_memory(trace.data, trace.size);

	for (size_t split = 0; split <= trace.size; split++) {
		struct bytes packed = {0};

		append_gzip(&packed, trace.data, split);
		append_gzip(&packed, trace.data + split, trace.size - split);
		check_clean(read_memory(packed.data, packed.size), wanted.lines);
		free(packed.data);
	}

	/* A member for each byte, then the zeros that tape and some archivers pad with. */
	struct bytes packed = {0};
	for (size_t i = 0; i < trace.size; i++)
		append_gzip(&packed, trace.data + i, 1);
	append(&packed, "\0\0\0\0", 5);
	check_clean(read_piped(packed, 7), wanted.lines);
	check_clean(read_piped(packed, 1), wanted.lines);
	free(packed.data);
	free(wanted.lines);
	free(trace.data);
}

static void joined(void)
{
	static const char *const names[] = {"v04-sample", "v14-sample-early", "v14-sample-late",
	                                    "v17-sample-32bit"};

	/* Each bit says whether one of the traces is gzipped. */
	for (unsigned gzipped = 0; gzipped < 16; gzipped++) {
		struct bytes all = {0}, lines = {0};

		for (unsigned i = 0; i < 4; i++) {
			struct bytes trace = small_trace(names[i], 0);
			struct read_result alone = read_memory(trace.data, trace.size);

			(gzipped >> i & 1 ? append_gzip : append)(&all, trace.data, trace.size);
			append(&lines, alone.lines, strlen(alone.lines));
			free(alone.lines);
			free(trace.data);
		}
		CHECK_HOLDS(lines.data, "\"variant\":\"early14\"");
		check_clean(read_memory(all.data, all.size), lines.data);
		check_clean(read_piped(all, 1), lines.data);
		free(all.data);
		free(lines.data);
	}
}

/* Rewinds before the first event, after a few, and after the last. */
static void check_rewinds(struct mlpd_reader *reader, const char *lines)
{
	const struct mlpd_event *event;

	CHECK(mlpd_reader_rewind(reader, NULL) == 0);
	for (int i = 0; i < 3; i++)
		CHECK(mlpd_reader_next(reader, &event, NULL) == 1);
	for (int i = 0; i < 2; i++) {
		CHECK(mlpd_reader_rewind(reader, NULL) == 0);
		check_clean(read_rest(reader), lines);
	}
	mlpd_reader_close(reader);
}

static void rewinding(void)
{
	struct bytes packed = load("v06-sample");
	struct read_result wanted = read_memory(packed.data, packed.size);
	int pipe_fd = piped(packed, 4096), file = memfd_create("trace", 0);

	check_rewinds(mlpd_reader_open_memory(packed.data, packed.size, NULL, NULL), wanted.lines);
	check_rewinds(mlpd_reader_open_fd(pipe_fd, &rewindable, NULL), wanted.lines);

	/* A descriptor goes back to where it was, and what was added meanwhile stays unseen. */
	CHECK(write(file, "lead", 4) == 4 && write(file, packed.data, packed.size) > 0);
	CHECK(lseek(file, 4, SEEK_SET) == 4);

	struct mlpd_reader *reader = mlpd_reader_open_fd(file, NULL, NULL);
	check_clean(read_rest(reader), wanted.lines);
	CHECK(write(file, packed.data, packed.size) > 0);
	check_rewinds(reader, wanted.lines);
	free(wanted.lines);
	free(packed.data);
}

static void rewinding_refused(void)
{
	struct bytes trace = small_trace("v17-extras", 0);
	struct read_result wanted = read_memory(trace.data, trace.size);
	struct mlpd_reader *reader = mlpd_reader_open_fd(piped(trace, 4096), NULL, NULL);
	struct mlpd_error error;

	CHECK(mlpd_reader_rewind(reader, &error) == -1);
	CHECK_NUMBER(error.code, MLPD_ERROR_INVALID);
	CHECK_HOLDS(error.message, "needs MLPD_READ_REWINDABLE");
	check_clean(read_and_close(reader), wanted.lines);

	setenv("TMPDIR", "absent", 1);
	reader = mlpd_reader_open_fd(piped(trace, 4096), &rewindable, NULL);
	check_clean(read_rest(reader), wanted.lines);
	CHECK(mlpd_reader_rewind(reader, &error) == -1);
	CHECK_NUMBER(error.errnum, ENOENT);
	CHECK_HOLDS(error.message, "cannot keep a copy of the input in absent (set TMPDIR)");
	mlpd_reader_close(reader);
	free(wanted.lines);
	free(trace.data);
}

struct growing {
	struct bytes bytes;
	size_t written;
	int fd;
};

static int add_a_byte(void *context)
{
	struct growing *file = context;

	if (file->written == file->bytes.size)
		return 0;
	CHECK(pwrite(file->fd, file->bytes.data + file->written, 1, (off_t)file->written) == 1);
	file->written++;
	return 1;
}

static void following(void)
{
	for (uint64_t flags = 0; flags <= (MLPD_WRITE_JSONL | MLPD_WRITE_GZIP); flags++) {
		struct growing file = {small_trace("v17-extras", flags), 0,
		                       memfd_create("trace", 0)};
		struct mlpd_reader_options options = {sizeof(options), .wait = add_a_byte, &file};
		struct read_result wanted = read_memory(file.bytes.data, file.bytes.size);

		check_clean(read_and_close(mlpd_reader_open_fd(file.fd, &options, NULL)),
		            wanted.lines);
		free(wanted.lines);
		free(file.bytes.data);
	}
}

/* The reader looks 1 MiB ahead for the variant, so here it is a buffer that reveals it. */
static void late_variant(void)
{
	struct draft draft = draft_open(0);
	struct mlpd_header header;

	mlpd_header_init(&header, 14, NULL);
	header.variant = MLPD_VARIANT_EARLY14;
	draft_add(draft, &(struct mlpd_event){.kind = MLPD_HEADER, .header = &header});
	for (int i = 0; i < 100000; i++)
		draft_add(draft, &(struct mlpd_event){.kind = MLPD_JIT, .jit.name = "A:Method ()"});
	draft_add(draft,
	          &(struct mlpd_event){.kind = MLPD_HELPER,
	                               .helper = {MLPD_HELPER_SPECIFIC_TRAMPOLINE, 0, 8, "jump"}});

	struct bytes trace = draft_close(draft);
	struct mlpd_reader *reader = mlpd_reader_open_memory(trace.data, trace.size, NULL, NULL);
	const struct mlpd_event *event;
	size_t revealed = 0;

	draft = draft_open(0);
	for (int result; (result = mlpd_reader_next(reader, &event, NULL));) {
		CHECK(result == 1);
		CHECK(event->kind != MLPD_HEADER || event->header->variant == MLPD_VARIANT_NONE);
		revealed +=
			event->kind == MLPD_BUFFER && event->buffer.variant == MLPD_VARIANT_EARLY14;
		draft_add(draft, event);
	}
	mlpd_reader_close(reader);
	CHECK_NUMBER(revealed, 1);

	struct bytes copy = draft_close(draft);
	CHECK(copy.size == trace.size && memcmp(copy.data, trace.data, trace.size) == 0);
	free(copy.data);
	free(trace.data);
}

static bool opens(const void *options, struct mlpd_error *error)
{
	struct mlpd_reader *reader = mlpd_reader_open_memory("", 0, options, error);
	bool opened = reader;

	mlpd_reader_close(reader);
	return opened;
}

static void option_sizes(void)
{
	struct {
		size_t size;
		uint64_t flags;
	} older = {sizeof(older), MLPD_READ_REWINDABLE};
	struct {
		struct mlpd_reader_options known;
		uint64_t added;
	} newer = {.known.size = sizeof(newer)};
	struct mlpd_error error;

	CHECK(opens(&older, &error));
	CHECK(opens(&newer, &error));
	newer.added = 1;
	CHECK(!opens(&newer, &error));
	CHECK_NUMBER(error.code, MLPD_ERROR_INVALID);
	CHECK_TEXT(error.message, "an option is unknown to libmlpd " MLPD_VERSION);
	older.flags = 1U << 20;
	CHECK(!opens(&older, NULL));
	CHECK(!opens(&(struct mlpd_reader_options){0}, &error));
	CHECK_TEXT(error.message, "the size of the options is not set");
}

static void not_traces(void)
{
	static const struct {
		const char *bytes, *message;
	} inputs[] = {
		{"", "is empty, not a trace"},
		{"Mono log profiler data\n", "is text, but not a trace"},
		{"\177ELF\2\1\1", "is a program, not a trace"},
		{"\211PNG\2\1\1", "begins with neither MLPD's magic nor JSON Lines"},
		{"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"},
		{"PK\3\4", "is a zip archive"},
		{"\3757zXZ", "is compressed with xz"},
		{"\1LPM", "the trace's file header is missing"},
		{"\1ZPM\3\1\21\5", "bad file header: the pointer size is 5, not 4 or 8"},
	};
	struct mlpd_error error;

	for (size_t i = 0; i < sizeof(inputs) / sizeof(inputs[0]); i++)
		check_error(read_memory(inputs[i].bytes, strlen(inputs[i].bytes)),
		            MLPD_ERROR_NOT_A_TRACE, 0, inputs[i].message);
	check_error(read_memory("\1ZPM\3\0\22\10", 8), MLPD_ERROR_VERSION, 0,
	            "data version 18 is newer than the known versions, 2 to 17");
	check_error(read_memory("\1ZPM\0\1\1\10", 8), MLPD_ERROR_VERSION, 0,
	            "data version 1 is older");

	CHECK(!mlpd_reader_open(".", NULL, &error));
	CHECK_NUMBER(error.code, MLPD_ERROR_NOT_A_TRACE);
	CHECK_TEXT(error.message, "is a directory, not a trace");
	CHECK(!mlpd_reader_open("absent", NULL, NULL));
	CHECK(!mlpd_reader_open("absent", NULL, &error));
	CHECK_NUMBER(error.code, MLPD_ERROR_SYSTEM);
	CHECK_NUMBER(error.errnum, ENOENT);
	CHECK_TEXT(error.message, "cannot open: No such file or directory");
}

static void bad_line(void)
{
	static const char text[] = "{\"type\":\"header\",\"data_version\":17}\r\n\r\n"
				   "{\"type\":\"\\u001b[2J\"}\r\n"
				   "{\"type\":\"heap_end\"}\r\n";
	struct read_result reading = read_memory(text, strlen(text));

	CHECK_NUMBER(reading.events, 1);
	CHECK_NUMBER(reading.error.line, 3);
	check_error(reading, MLPD_ERROR_JSON, 39, "\"type\" is the unknown \"?[2J\"");
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		{"sources", sources},           {"batches", batches},
		{"gzip_members", gzip_members}, {"joined", joined},
		{"rewinding", rewinding},       {"rewinding_refused", rewinding_refused},
		{"following", following},       {"late_variant", late_variant},
		{"option_sizes", option_sizes}, {"not_traces", not_traces},
		{"bad_line", bad_line},         {0},
	};

	return check_run(tests, argc, argv);
}

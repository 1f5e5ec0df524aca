/* The reader's threads, and the pool. */
#include <signal.h>

#include "base/compiler.h"
#include "base/pool.h"
#include "traces.h"

#define MOST_JOBS 3 /* with that many, both inflating and decoding have a thread */

static struct mlpd_reader_options with_jobs(uint64_t jobs, uint64_t flags)
{
	return (struct mlpd_reader_options){sizeof(struct mlpd_reader_options), flags,
	                                    .jobs = jobs};
}

static struct bytes unpacked(const char *name)
{
	gzFile file = gzopen(data_path(name), "r");
	struct bytes bytes = {0};
	char block[1 << 16];

	CHECK(file);
	for (int got; (got = gzread(file, block, sizeof(block))) > 0;)
		append(&bytes, block, (size_t)got);
	gzclose(file);
	return bytes;
}

/* Both readers give the same batches and errors, to the end. Returns how many errors. */
static size_t check_alike(struct mlpd_reader *first, struct mlpd_reader *second)
{
	const struct mlpd_event *events[2];
	struct mlpd_error errors[2];
	size_t counts[2], failures = 0;
	int result;

	do {
		result = mlpd_reader_next_batch(first, &events[0], &counts[0], &errors[0]);
		CHECK_NUMBER(mlpd_reader_next_batch(second, &events[1], &counts[1], &errors[1]),
		             result);
		CHECK_NUMBER(counts[1], counts[0]);
		for (size_t i = 0; i < counts[0]; i++) {
			CHECK_NUMBER(events[1][i].kind, events[0][i].kind);
			CHECK_NUMBER(events[1][i].time_ns, events[0][i].time_ns);
			if (events[0][i].kind == MLPD_JIT)
				CHECK_TEXT(events[1][i].jit.name, events[0][i].jit.name);
		}
		if (result < 0) {
			CHECK_TEXT(errors[1].message, errors[0].message);
			CHECK_NUMBER(errors[1].offset, errors[0].offset);
			failures++;
		}
	} while (result);
	mlpd_reader_close(first);
	mlpd_reader_close(second);
	return failures;
}

static size_t check_any_jobs(struct bytes trace)
{
	size_t failures = 0;

	for (uint64_t jobs = 2; jobs <= MOST_JOBS; jobs++) {
		struct mlpd_reader_options options = with_jobs(jobs, 0);

		failures = check_alike(
			mlpd_reader_open_memory(trace.data, trace.size, NULL, NULL),
			mlpd_reader_open_memory(trace.data, trace.size, &options, NULL));
	}
	return failures;
}

/* Plain, gzipped and JSON Lines, joined so that each thread must stop and start again. */
static struct bytes mixture(void)
{
	struct bytes calls = unpacked("v17-calls"),
		     lines = small_trace("v13-calls", MLPD_WRITE_JSONL);
	struct bytes all = {0};

	append_gzip(&all, calls.data, calls.size);
	append_gzip(&all, lines.data, lines.size);
	append_gzip(&all, calls.data, calls.size);
	append(&all, calls.data, calls.size);
	append_gzip(&all, calls.data, calls.size);
	free(calls.data);
	free(lines.data);
	return all;
}

static void damage(void)
{
	struct bytes traces[] = {unpacked("v17-calls"), unpacked("v14-sample-early"), mixture()};
	const size_t places = 12;

	for (struct bytes *trace = traces; trace < traces + COUNT_OF(traces); trace++) {
		size_t failures = 0;

		CHECK_NUMBER(check_any_jobs(*trace), 0);
		for (size_t i = places - 1; i; i--) {
			size_t at = trace->size / places * i;

			failures += check_any_jobs((struct bytes){trace->data, at});
			memset(trace->data + at, 0xff, 12);
			failures += check_any_jobs(*trace);
		}
		CHECK(failures > places);
		free(trace->data);
	}
}

/* Any number of jobs gives the same events, and the same error. Returns the line of the error. */
static uint64_t check_lines(struct bytes trace)
{
	struct read_result wanted = read_memory(trace.data, trace.size);

	for (uint64_t jobs = 2; jobs <= MOST_JOBS; jobs++) {
		struct mlpd_reader_options options = with_jobs(jobs, 0);
		struct read_result got = read_and_close(
			mlpd_reader_open_memory(trace.data, trace.size, &options, NULL));

		CHECK_TEXT(got.lines, wanted.lines);
		CHECK_TEXT(got.error.message, wanted.error.message);
		CHECK_NUMBER(got.error.line, wanted.error.line);
		CHECK_NUMBER(got.error.offset, wanted.error.offset);
		free(got.lines);
	}
	free(wanted.lines);
	return wanted.error.line;
}

static void append_text(struct bytes *bytes, const char *text)
{
	append(bytes, text, strlen(text));
}

/* Most of these lines take their time or their thread from an earlier line. */
static void append_lines(struct bytes *bytes, size_t count, const char *ending)
{
	for (size_t i = 0; i < count; i++) {
		char line[100];

		if (i % 50 == 0)
			snprintf(line, sizeof(line),
			         "{\"type\":\"enter\",\"time\":%zu,\"thread\":%zu,\"method\":8}",
			         bytes->size, i);
		else if (i % 7 == 0)
			snprintf(line, sizeof(line), "{\"type\":\"buffer\",\"time\":%zu}",
			         bytes->size);
		else
			snprintf(line, sizeof(line),
			         "{\"type\":\"symbol\",\"address\":8,\"size\":1,\"name\":\"f%zu\"}",
			         i);
		append_text(bytes, line);
		append_text(bytes, ending);
	}
}

#define HEADER_LINE "{\"type\":\"header\",\"data_version\":14}\n"

static void line_endings(void)
{
	static const char *const endings[] = {"\n", "\r\n", "\r", "\n\n", " \n", "\n \n", "\r\r\n"};
	const size_t count = 3000; /* of lines, which then need several reads */

	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		struct bytes trace = {0};

		append_text(&trace, HEADER_LINE);
		append_lines(&trace, count, endings[i]);
		append_text(&trace, "{\"type\":");
		CHECK(check_lines(trace) >= count + 2);
		free(trace.data);
	}
}

/* Returns the line of the error, counted from the inserted bytes, or 0. */
static uint64_t check_inserted(struct bytes inserted, size_t lines_before)
{
	struct bytes trace = {0};

	append_text(&trace, HEADER_LINE);
	append_lines(&trace, lines_before, "\n");
	append(&trace, inserted.data, inserted.size);
	append_lines(&trace, 200, "\n");
	/* Only the early variant of version 14 has a kind in its samples. */
	append_text(&trace,
	            "{\"type\":\"sample\",\"time\":1,\"thread\":1,\"ips\":[],\"kind\":3}\n");
	append_lines(&trace, 200, "\n");

	uint64_t line = check_lines(trace);
	free(trace.data);
	return line ? line - 1 - lines_before : 0;
}

static void odd_lines(void)
{
	static const struct {
		const char *text;
		uint64_t error_line;
	} cases[] = {
		{"{\"type\":\"header\",\"data_version\":14,\"time_zero\":5000}\n", 0},
		{"\xef\xbb\xbf" HEADER_LINE, 0},
		{"{\"type\":\"buffer\",\"variant\":\"early14\"}\n", 0},
		{"{\"type\":\r\"buffer\"}\n", 1},
		{"\n\n{\"type\":\"enter\"}\n", 3},
		{"{\"type\":\"buf\n", 1},
	};
	struct bytes gzipped = {0}, lines = {0};

	append_lines(&lines, 200, "\n");
	append_gzip(&gzipped, lines.data, lines.size);
	for (size_t before = 100; before < 140; before += 3) {
		for (size_t i = 0; i < COUNT_OF(cases); i++) {
			struct bytes text = {(char *)cases[i].text, strlen(cases[i].text)};

			CHECK_NUMBER(check_inserted(text, before), cases[i].error_line);
		}
		CHECK_NUMBER(check_inserted(gzipped, before), 0);
	}
	free(gzipped.data);
	free(lines.data);
}

/* A pipe that holds the bytes, and whose other end stays open. */
static struct mlpd_reader *open_stalled(struct bytes bytes, uint64_t jobs, int ends[2])
{
	struct mlpd_reader_options options = with_jobs(jobs, MLPD_READ_REWINDABLE);

	CHECK(pipe(ends) == 0);
	CHECK_NUMBER(write(ends[1], bytes.data, bytes.size), bytes.size);
	return mlpd_reader_open_fd(ends[0], &options, NULL);
}

static void stalled_pipe(void)
{
	const struct mlpd_event *event;
	int ends[2];

	alarm(60);
	for (uint64_t flags = 0; flags <= MLPD_WRITE_GZIP; flags += MLPD_WRITE_GZIP) {
		struct bytes trace = small_trace("v17-calls", flags);
		struct read_result wanted = read_memory(trace.data, trace.size);

		for (uint64_t jobs = 2; jobs <= MOST_JOBS; jobs++) {
			struct mlpd_reader *reader = open_stalled(trace, jobs, ends);

			for (int pass = 0; pass < 2; pass++) {
				CHECK(mlpd_reader_rewind(reader, NULL) == 0);
				for (size_t i = 0; i < wanted.events; i++)
					CHECK(mlpd_reader_next(reader, &event, NULL) == 1);
			}
			mlpd_reader_close(reader);
			close(ends[0]);
			close(ends[1]);
		}
		free(wanted.lines);
		free(trace.data);
	}
}

/* The reader also rewinds and closes while its threads are parsing. */
static void stalled_lines(void)
{
	const size_t count = 600;
	const size_t passes[] = {1 + count, 10, 1 + count, 10};
	const struct mlpd_event *event;
	struct bytes trace = {0};
	int ends[2];

	alarm(60);
	append_text(&trace, HEADER_LINE);
	append_lines(&trace, count, "\n");
	append_text(&trace, "{\"type\":");

	struct mlpd_reader *reader = open_stalled(trace, MOST_JOBS, ends);
	for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
		CHECK(mlpd_reader_rewind(reader, NULL) == 0);
		for (size_t i = 0; i < passes[pass]; i++)
			CHECK(mlpd_reader_next(reader, &event, NULL) == 1);
	}
	mlpd_reader_close(reader);
	close(ends[0]);
	close(ends[1]);
	free(trace.data);
}

static void steps(void)
{
	struct mlpd_reader_options options = with_jobs(2, MLPD_READ_STEPS);
	struct mlpd_reader *plain = mlpd_reader_open(data_path("v17-calls"), NULL, NULL);
	struct mlpd_reader *stepping = mlpd_reader_open(data_path("v17-calls"), &options, NULL);
	const struct mlpd_event *event, *wanted;
	size_t count = 0;

	while (mlpd_reader_next(stepping, &event, NULL) > 0) {
		uint64_t time_ns = event->time_ns;

		CHECK(mlpd_reader_next(plain, &wanted, NULL) == 1);
		CHECK(event->kind == wanted->kind && !(wanted->flags & MLPD_HAS_STEPS));
		for (size_t i = 0; event->flags & MLPD_HAS_STEPS && i < event->call.count;
		     i++, count++) {
			CHECK(mlpd_reader_next(plain, &wanted, NULL) == 1);
			CHECK_NUMBER(event->call.steps[i].kind, wanted->kind);
			CHECK_NUMBER(event->call.steps[i].method, wanted->call.method);
			CHECK_NUMBER(time_ns += event->call.steps[i].elapsed_ns, wanted->time_ns);
			CHECK_NUMBER(event->thread, wanted->thread);
		}
	}
	CHECK(count > 1000 && mlpd_reader_next(plain, &wanted, NULL) == 0);
	mlpd_reader_close(plain);
	mlpd_reader_close(stepping);
}

struct squaring {
	struct pool_task task;
	uint64_t number;
};

/* Some take far longer than others, so that they end out of order. */
static void square(struct pool_task *task)
{
	struct squaring *squaring = (struct squaring *)task;

	if (squaring->number % 7 == 0)
		usleep(200);
	squaring->number *= squaring->number;
}

static void check_pool(unsigned jobs)
{
	struct squaring tasks[200];
	struct pool pool;
	size_t given = 0;

	pool_init(&pool, jobs);
	CHECK(!pool_collect(&pool));
	for (size_t taken = 0; taken < COUNT_OF(tasks) - 5; taken++) {
		for (; given < COUNT_OF(tasks) && pool.count < 1 + taken % 20; given++) {
			tasks[given] = (struct squaring){{.work = square}, given};
			pool_submit(&pool, &tasks[given].task);
		}
		CHECK(pool_collect(&pool) == &tasks[taken].task);
		CHECK_NUMBER(tasks[taken].number, taken * taken);
	}
	pool_free(&pool);
}

static void pool_order(void)
{
	for (unsigned jobs = 1; jobs <= 16; jobs *= 2)
		check_pool(jobs);
}

static void *do_nothing(void *argument)
{
	return argument;
}

static void no_threads(void)
{
	struct bytes trace = mixture();
	pthread_attr_t attributes;
	pthread_t thread;

	CHECK(pthread_attr_init(&attributes) == 0 &&
	      pthread_attr_setstacksize(&attributes, SIZE_MAX / 8 * 7) == 0 &&
	      pthread_setattr_default_np(&attributes) == 0);
	CHECK(!pool_start_thread(&thread, do_nothing, NULL));
	CHECK_NUMBER(check_any_jobs(trace), 0);
	odd_lines();
	check_pool(4);
	free(trace.data);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		{"damage", damage},
		{"stalled_pipe", stalled_pipe},
		{"steps", steps},
		{"line_endings", line_endings},
		{"odd_lines", odd_lines},
		{"stalled_lines", stalled_lines},
		{"pool_order", pool_order},
		{"no_threads", no_threads},
		{0},
	};

	return check_run(tests, argc, argv);
}

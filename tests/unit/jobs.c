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
	check_pool(4);
	free(trace.data);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		{"damage", damage},         {"stalled_pipe", stalled_pipe}, {"steps", steps},
		{"pool_order", pool_order}, {"no_threads", no_threads},     {0},
	};

	return check_run(tests, argc, argv);
}

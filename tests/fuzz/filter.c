/*
 * Any trace through the filter with all its short cuts and with threads, and as JSON Lines, which
 * allow none of them. Both must give the same bytes, as must a guess of the threads.
 */
#include "filter/guess.h"
#include "tests/rig/mutate.h"
#include "tests/unit/traces.h"

struct memory_source {
	struct event_source source;
	struct mlpd_reader *reader;
};

static int next(struct event_source *source, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct mlpd_reader *reader = ((struct memory_source *)source)->reader;
	int result;

	while ((result = mlpd_reader_next_batch(reader, events, count, error)) < 0)
		CHECK(error->code != MLPD_ERROR_MEMORY);
	return result;
}

static int rewind_memory(struct event_source *source, struct mlpd_error *error)
{
	return mlpd_reader_rewind(((struct memory_source *)source)->reader, error);
}

static int keep_encoded(struct event_source *source, const uint64_t *offsets, size_t count,
                        struct mlpd_error *error)
{
	return mlpd_reader_keep_encoded(((struct memory_source *)source)->reader, offsets, count,
	                                error);
}

static struct memory_source open_memory(struct bytes trace, unsigned jobs)
{
	struct mlpd_reader_options options = {sizeof(options), MLPD_READ_STEPS, .jobs = jobs};
	struct mlpd_reader *reader =
		mlpd_reader_open_memory(trace.data, trace.size, &options, NULL);

	CHECK(reader);
	return (struct memory_source){{next, rewind_memory, keep_encoded}, reader};
}

/* Empty if the source or the writer fails. */
static struct bytes drain(struct event_source *source, uint64_t flags)
{
	struct draft draft = draft_open(flags);
	const struct mlpd_event *events;
	struct mlpd_error error;
	size_t count;
	int result;

	while ((result = source->next(source, &events, &count, &error)) > 0 &&
	       (result = mlpd_writer_write_batch(draft.writer, events, count, &error)) == 0)
		;

	struct bytes written = draft_close(draft);
	written.size = result < 0 ? 0 : written.size;
	return written;
}

static struct bytes filtered(struct bytes trace, unsigned jobs, struct selection selection,
                             enum filter_output output, bool guesses)
{
	struct memory_source input = open_memory(trace, jobs);
	struct mlpd_error error;
	struct filter filter;
	struct guess guess;
	struct bytes written;

	filter_create(&filter, &input.source, &selection, output);
	CHECK((guesses ? guess_open(&guess, &filter, &error) : filter_plan(&filter, &error)) == 0);
	written = drain(guesses ? &guess.source : &filter.source, 0);
	if (guesses && guess_settle(&guess, &error)) {
		free(written.data);
		written = drain(&guess.source, 0);
	}
	if (guesses)
		guess_free(&guess);
	filter_free(&filter);
	mlpd_reader_close(input.reader);
	return written;
}

static void check_same(struct bytes got, struct bytes wanted)
{
	CHECK_NUMBER(got.size, wanted.size);
	CHECK(!got.size || memcmp(got.data, wanted.data, got.size) == 0);
	free(got.data);
}

/* No selection has an end, since after that steps and events leave different frames open. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pattern patterns[] = {{"Main", TARGET_THREAD, INCLUDED, false},
	                             {"Main", TARGET_THREAD, EXCLUDED, false}};
	const struct selection selections[] = {
		{.patterns = {&patterns[0], 1, 1}},
		{.patterns = {&patterns[1], 1, 1}},
		{.window.from = {EDGE_SINCE_ZERO, 5000000}},
		{.not_types = KINDS_CALL},
	};
	struct selection selection = selections[size % COUNT_OF(selections)];
	struct bytes trace = {(char *)data, size};
	struct memory_source input = open_memory(trace, 1);
	struct bytes lines = drain(&input.source, MLPD_WRITE_JSONL);

	mlpd_reader_close(input.reader);
	if (lines.size) {
		struct bytes wanted = filtered(lines, 1, selection, FILTER_PLAIN_EVENTS, false);

		check_same(filtered(trace, 3, selection, FILTER_PAYLOADS, false), wanted);
		if (guess_suits(&selection))
			check_same(filtered(trace, 3, selection, FILTER_STEPS, true), wanted);
		free(wanted.data);
	}
	free(lines.data);
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
	return mutate_trace(data, size, capacity, seed);
}

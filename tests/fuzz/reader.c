/*
 * Any bytes into the reader: MLPD, JSON Lines or gzip. What it gives survives writing in both
 * forms, and is the same with threads.
 */
#include "tests/rig/mutate.h"
#include "tests/rig/valid.h"

/* Threads take longer to start than most inputs take to read. */
#define THREADED_ONE_IN 4

/* All the events but the buffers that can be left out, in the form that `flags` asks for. */
static struct bytes copy(struct bytes input, uint64_t flags, unsigned jobs, bool *refused)
{
	struct mlpd_reader_options options = {sizeof(options), .jobs = jobs};
	struct mlpd_reader *reader =
		mlpd_reader_open_memory(input.data, input.size, &options, NULL);
	struct draft draft = draft_open(flags);
	const struct mlpd_event *event;
	struct mlpd_error error;

	CHECK(reader);
	for (int result; (result = mlpd_reader_next(reader, &event, &error));) {
		if (result > 0 && (event->kind != MLPD_BUFFER || event->buffer.variant)) {
			*refused |= mlpd_writer_write(draft.writer, event, &error) < 0;
		} else if (result < 0) {
			char line[sizeof(error.message) + 1];
			int length = snprintf(line, sizeof(line), "%s\n", error.message);

			CHECK(error.code != MLPD_ERROR_MEMORY && length > 1);
			CHECK(!valid_text((struct bytes){line, (size_t)length}));
		}
	}
	mlpd_reader_close(reader);
	return draft_close(draft);
}

static void check_valid(const char *why)
{
	if (why)
		CHECK_FAIL("what was written cannot be read: %s", why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = {(char *)data, size};
	bool refused = false;
	struct bytes lines = copy(input, MLPD_WRITE_JSONL, 1, &refused);

	CHECK(!refused);
	if (lines.size) {
		struct bytes again = copy(lines, MLPD_WRITE_JSONL, 1, &refused);
		struct bytes binary = copy(input, 0, 1, &refused);

		check_valid(valid_text(lines));
		CHECK_TEXT(again.data, lines.data);
		if (binary.size)
			check_valid(valid_mlpd(binary));
		free(again.data);
		free(binary.data);
	}
	if (lines.size && size % THREADED_ONE_IN == 0) {
		struct bytes threaded = copy(input, MLPD_WRITE_JSONL, 3, &refused);

		CHECK_TEXT(threaded.data, lines.data);
		free(threaded.data);
	}
	free(lines.data);
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
	return mutate_trace(data, size, capacity, seed);
}

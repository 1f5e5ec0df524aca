/* Buffers that stay encoded between the reader and the writer, through the public calls. */
#include "traces.h"

#define MOST_BUFFERS 4096

/* Lists every `stride`th buffer, and rewinds. */
static size_t list_offsets(struct mlpd_reader *reader, size_t stride, uint64_t *offsets)
{
	const struct mlpd_event *e;
	size_t count = 0, seen = 0;

	while (mlpd_reader_next(reader, &e, NULL) > 0)
		if (e->kind == MLPD_BUFFER && seen++ % stride == 0 && count < MOST_BUFFERS)
			offsets[count++] = e->stored.offset;
	CHECK(mlpd_reader_rewind(reader, NULL) == 0);
	return count;
}

/* Copies the trace with a call added to each buffer, counts the payloads, and rewinds. */
static struct bytes copy(struct mlpd_reader *reader, size_t *payloads)
{
	struct mlpd_event added = {.time_ns = (uint64_t)1 << 60, .call.method = 0x1230};
	struct draft draft = draft_open(0);
	const struct mlpd_event *e;

	*payloads = 0;
	while (mlpd_reader_next(reader, &e, NULL) > 0) {
		if (e->kind == MLPD_BUFFER) {
			if (added.kind)
				draft_add(draft, &added);
			added.kind = MLPD_ENTER;
			added.thread = e->thread;
		}
		draft_add(draft, e);
		*payloads += !!(e->flags & MLPD_HAS_PAYLOAD);
	}
	CHECK(mlpd_reader_rewind(reader, NULL) == 0);
	return draft_close(draft);
}

static void check_copy(const char *name, size_t stride, unsigned jobs)
{
	struct mlpd_reader_options options = {sizeof(options), .jobs = jobs};
	struct mlpd_reader *reader = mlpd_reader_open(data_path(name), &options, NULL);
	uint64_t offsets[MOST_BUFFERS];
	size_t count = list_offsets(reader, stride, offsets), payloads;

	CHECK(count > 1 && mlpd_reader_keep_encoded(reader, offsets, count, NULL) == 0);

	struct bytes got = copy(reader, &payloads);
	CHECK_NUMBER(payloads, count);

	struct bytes wanted = copy(reader, &payloads);
	CHECK_NUMBER(payloads, 0);
	CHECK_NUMBER(got.size, wanted.size);
	CHECK(memcmp(got.data, wanted.data, got.size) == 0);
	free(got.data);
	free(wanted.data);
	mlpd_reader_close(reader);
}

static void copies(void)
{
	check_copy("v17-calls", 1, 1);
	check_copy("v17-alloc", 2, 3);
	check_copy("v17-calls-32bit", 1, 3);
	check_copy("v04-calls", 1, 2);
}

static void refusals(void)
{
	struct mlpd_reader *reader = mlpd_reader_open(data_path("v17-calls"), NULL, NULL);
	struct mlpd_event buffer = {
		.kind = MLPD_BUFFER, .flags = MLPD_HAS_PAYLOAD, .stored.length = 3};
	struct draft lines = draft_of_version(17, MLPD_WRITE_JSONL),
		     binary = draft_of_version(17, 0);
	const struct mlpd_event *e;
	struct mlpd_error error;

	CHECK(mlpd_reader_keep_encoded(reader, (const uint64_t[]){9, 8}, 2, &error) < 0);
	CHECK_HOLDS(error.message, "do not ascend");
	CHECK(mlpd_reader_next(reader, &e, NULL) == 1);
	CHECK(mlpd_reader_keep_encoded(reader, NULL, 0, &error) < 0);
	CHECK_HOLDS(error.message, "only from the start");
	mlpd_reader_close(reader);

	CHECK(mlpd_writer_write(binary.writer, &buffer, &error) < 0);
	CHECK_HOLDS(error.message, "\"payload\" is missing");
	buffer.stored.payload = "\x23\x01\x01";
	CHECK(mlpd_writer_write(lines.writer, &buffer, &error) < 0);
	CHECK_HOLDS(error.message, "cannot be written as JSON Lines");
	free(draft_close(lines).data);
	free(draft_close(binary).data);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {{"copies", copies}, {"refusals", refusals}, {0}};

	return check_run(tests, argc, argv);
}

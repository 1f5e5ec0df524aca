/* Writing: the buffers that the writer makes by itself, and what it refuses. */
#include <errno.h>
#include <fcntl.h>

#include "traces.h"

static const struct mlpd_event enter = {MLPD_ENTER, 0, 1005, 7, .call.method = 0x10};

#define ENTER_LINE "{\"type\":\"enter\",\"time\":5,\"thread\":\"0x7\",\"method\":\"0x10\"}\n"

static struct read_result read_draft(struct draft draft)
{
	struct bytes bytes = draft_close(draft);
	struct read_result reading = read_memory(bytes.data, bytes.size);

	CHECK_TEXT(reading.error.message, "");
	free(bytes.data);
	return reading;
}

static void no_buffer_events(void)
{
	static const char *const names[] = {"v02-alloc",        "v04-sample", "v12-counters",
	                                    "v14-sample-early", "v15-calls",  "v17-calls-32bit"};

	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
		const char *path = data_path(names[i]);
		struct bytes wanted =
			without_buffers(mlpd_reader_open(path, NULL, NULL), MLPD_WRITE_JSONL);
		struct bytes packed = without_buffers(mlpd_reader_open(path, NULL, NULL), 0);
		struct bytes got = without_buffers(
			mlpd_reader_open_memory(packed.data, packed.size, NULL, NULL),
			MLPD_WRITE_JSONL);

		CHECK(wanted.size > 100000);
		CHECK_TEXT(got.data, wanted.data);
		free(got.data);
		free(packed.data);
		free(wanted.data);
	}
}

static void own_buffers(void)
{
	struct draft draft = draft_of_version(17, 0);

	draft_add(draft, &enter);
	draft_add(draft,
	          &(struct mlpd_event){.kind = MLPD_THREAD_START, .time_ns = 1006, .thread = 8});
	draft_add(draft, &(struct mlpd_event){MLPD_LEAVE, 0, 999, 8, .call.method = 0x20});

	struct read_result reading = read_draft(draft);
	CHECK_HOLDS(reading.lines,
	            "{\"type\":\"buffer\",\"time\":0,\"thread\":\"0x7\",\"pointer_base\":\"0x8\","
	            "\"object_base\":\"0x0\",\"method_base\":\"0x10\"}\n" ENTER_LINE
	            "{\"type\":\"thread_start\",\"time\":6,\"thread\":\"0x8\"}\n"
	            "{\"type\":\"buffer\",\"time\":-1,\"thread\":\"0x8\",\"pointer_base\":\"0x0\","
	            "\"object_base\":\"0x0\",\"method_base\":\"0x20\"}\n"
	            "{\"type\":\"leave\",\"time\":-1,\"thread\":\"0x8\",\"method\":\"0x20\"}\n");
	free(reading.lines);

	/* 3 bytes each, in buffers of 60 KiB. */
	draft = draft_of_version(17, 0);
	for (int i = 0; i < 50000; i++)
		draft_add(draft, &enter);
	reading = read_draft(draft);
	CHECK_NUMBER(reading.kinds[MLPD_BUFFER], 3);
	CHECK_NUMBER(reading.kinds[MLPD_ENTER], 50000);
	free(reading.lines);
}

/* Mono itself writes a null before the first address so that it reads back as that address. */
static void null_first(void)
{
	struct draft draft = draft_of_version(17, 0);

	draft_add(draft, &(struct mlpd_event){.kind = MLPD_JIT, .time_ns = 1000});
	draft_add(draft, &(struct mlpd_event){MLPD_JIT, 0, 1000, 0, .jit = {0x10, 0x20, 1, "F"}});

	struct read_result reading = read_draft(draft);
	CHECK_HOLDS(reading.lines,
	            "\"method\":\"0x0\",\"address\":\"0x0\",\"size\":0,\"name\":\"\"}");
	CHECK_HOLDS(reading.lines,
	            "\"method\":\"0x10\",\"address\":\"0x20\",\"size\":1,\"name\":\"F\"}");
	free(reading.lines);
}

static void time_zero(void)
{
	struct draft draft = draft_of_version(17, 0);

	draft_add(draft, &(struct mlpd_event){.kind = MLPD_BUFFER, .time_ns = 1003, .thread = 7});
	draft_add(draft, &enter);

	struct read_result reading = read_draft(draft);
	CHECK_HOLDS(reading.lines, "\"time_zero\":1000,");
	CHECK_HOLDS(reading.lines, ENTER_LINE);
	CHECK_NUMBER(reading.kinds[MLPD_BUFFER], 2);
	free(reading.lines);
}

static void inherited_times(void)
{
	struct draft draft = draft_of_version(12, 0);
	struct mlpd_event symbol = {MLPD_SYMBOL, 0, 1005, 7, .symbol.name = "f"};

	draft_add(draft, &symbol);
	draft_add(draft, &enter);
	draft_add(draft, &symbol);
	symbol.time_ns = 1009;
	draft_add(draft, &symbol);

	struct read_result reading = read_draft(draft);
	CHECK_HOLDS(reading.lines, ENTER_LINE "{\"type\":\"symbol\",\"time\":5,");
	CHECK_HOLDS(reading.lines, "{\"type\":\"symbol\",\"time\":9,");
	CHECK(!strstr(reading.lines, "{\"type\":\"symbol\",\"time\":0,"));
	CHECK_NUMBER(reading.kinds[MLPD_BUFFER], 3);
	free(reading.lines);
}

/* In both forms the event is left out, and the events around it are not harmed. */
static void check_refused(uint32_t version, const struct mlpd_event *event, const char *message)
{
	for (uint64_t flags = 0; flags <= MLPD_WRITE_JSONL; flags++) {
		struct draft draft = draft_of_version(version, flags);
		struct mlpd_error error;

		draft_add(draft, &enter);
		CHECK(mlpd_writer_write(draft.writer, event, NULL) == -1);
		CHECK(mlpd_writer_write(draft.writer, event, &error) == -1);
		CHECK_HOLDS(error.message, message);
		CHECK(error.code == MLPD_ERROR_INVALID || error.code == MLPD_ERROR_VERSION);
		draft_add(draft, &enter);

		struct read_result reading = read_draft(draft);
		CHECK_NUMBER(reading.events - reading.kinds[MLPD_BUFFER], 3);
		CHECK_TEXT(reading.lines + strlen(reading.lines) - strlen(ENTER_LINE), ENTER_LINE);
		free(reading.lines);
	}
}

#define REFUSED(version, message, ...) \
	check_refused(version, &(struct mlpd_event){.time_ns = 2000, .thread = 7, __VA_ARGS__}, \
	              message)

static void refused_kinds(void)
{
	struct mlpd_header header = {.data_version = 18, .pointer_size = 8};

	REFUSED(2, "data version 2 has no roots events", .kind = MLPD_ROOTS);
	REFUSED(3, "data version 3 has no sample events", .kind = MLPD_SAMPLE);
	REFUSED(10, "data version 10 has no thread_end events", .kind = MLPD_THREAD_END);
	REFUSED(14, "data version 14 has no vtable_load events", .kind = MLPD_VTABLE_LOAD);
	REFUSED(16, "data version 16 has no binary events", .kind = MLPD_BINARY);
	REFUSED(17, "data version 17 has no such events", .kind = 0);
	REFUSED(17, "data version 17 has no such events", .kind = 1000);
	REFUSED(17, "\"variant\" is not one of", .kind = MLPD_BUFFER,
	        .buffer.variant = MLPD_VARIANT_EARLY14);
	REFUSED(17, "the header event has no header", .kind = MLPD_HEADER);
	REFUSED(17, "data version 18 is newer", .kind = MLPD_HEADER, .header = &header);
	header = (struct mlpd_header){.data_version = 4, .pointer_size = 8, .port = 65536};
	REFUSED(17, "\"port\" is out of range", .kind = MLPD_HEADER, .header = &header);

	for (uint64_t flags = 0; flags <= MLPD_WRITE_JSONL; flags++) {
		struct draft draft = draft_open(flags);
		struct mlpd_error error;

		CHECK(mlpd_writer_write(draft.writer, &enter, &error) == -1);
		CHECK_NUMBER(error.code, MLPD_ERROR_INVALID);
		CHECK_TEXT(error.message, "the first event must be a header");
		free(draft_close(draft).data);
	}
}

static void refused_values(void)
{
	static char name[MLPD_MAX_NAME_BYTES + 2];
	static uint64_t frames[MLPD_MAX_FRAMES + 1];
	struct mlpd_counter_value value = {.index = 1, .kind = 8};
	struct mlpd_counter counter = {.index = 1, .unit = MLPD_UNIT_BYTES};
	struct mlpd_root root = {.kind = MLPD_ROOT_MISC + 1};

	memset(name, 'x', sizeof(name) - 1);
	REFUSED(17, "\"name\" is past the limit of 1 MiB", .kind = MLPD_JIT,
	        .jit = {0x99, .name = name});
	REFUSED(17, "\"frames\" is past the limit of 65,536", .kind = MLPD_THROW,
	        .flags = MLPD_HAS_STACK, .thrown.stack = {frames, NULL, MLPD_MAX_FRAMES + 1});
	REFUSED(17, "bad alloc event: \"object\" is not a multiple of 8", .kind = MLPD_ALLOC,
	        .alloc.object = 4);
	REFUSED(17, "\"size\" is out of range", .kind = MLPD_ALLOC, .alloc.size = UINT64_MAX);
	REFUSED(13, "\"phase\" is out of range", .kind = MLPD_MONITOR, .monitor.phase = 4);
	REFUSED(14, "\"kind\" is out of range", .kind = MLPD_HELPER,
	        .helper.kind = MLPD_HELPER_UNKNOWN);
	REFUSED(13, "\"unit\" is out of range", .kind = MLPD_COUNTER_INFO,
	        .counter_info = {&counter, 1});
	REFUSED(17, "is no kind of counter", .kind = MLPD_COUNTER_VALUES,
	        .counter_values = {&value, 1, 0});
	REFUSED(12, "are not those of a root", .kind = MLPD_ROOTS, .roots = {&root, 1, 0});
}

static void missing_fields(void)
{
	struct draft draft = draft_of_version(4, 0);
	uint64_t ip = 0x90, frame = 0x10;

	draft_add(draft, &(struct mlpd_event){
				 MLPD_SAMPLE, 0, 1500, 7,
				 .sample = {MLPD_SAMPLE_CYCLES, 0, &ip, 1, {&frame, NULL, 1}}});
	draft_add(draft,
	          &(struct mlpd_event){MLPD_IMAGE_LOAD, 0, 1001, 7, .image = {8, "a", "mvid"}});

	struct read_result reading = read_draft(draft);
	CHECK_HOLDS(
		reading.lines,
		"{\"type\":\"sample\",\"time\":500,\"thread\":\"0x0\",\"kind\":\"cycles\",\"ips\":[\"0x90\"]}\n"
		"{\"type\":\"image_load\",\"time\":1,\"thread\":\"0x7\",\"image\":\"0x8\",\"name\":\"a\"}\n");
	free(reading.lines);
}

static void flushing(void)
{
	for (uint64_t flags = 0; flags <= (MLPD_WRITE_JSONL | MLPD_WRITE_GZIP); flags++) {
		struct draft draft = draft_of_version(17, flags);

		draft_add(draft, &enter);
		draft_flush(draft);

		struct bytes so_far = contents(draft.fd);
		struct read_result reading = read_memory(so_far.data, so_far.size);
		CHECK_NUMBER(so_far.data[0], flags & MLPD_WRITE_GZIP ? 0x1f : flags ? '{' : 1);
		CHECK_HOLDS(reading.lines, ENTER_LINE);
		CHECK_NUMBER(reading.error.code, flags & MLPD_WRITE_GZIP ? MLPD_ERROR_CUT : 0);
		check_clean(read_draft(draft), reading.lines);
		free(reading.lines);
		free(so_far.data);
	}
}

static void paths(void)
{
	struct mlpd_writer_options unknown = {sizeof(unknown), .flags = 1U << 20};
	struct mlpd_header header;
	struct mlpd_event event = {.kind = MLPD_HEADER, .header = &header};
	struct mlpd_error error;
	struct mlpd_writer *writer = mlpd_writer_open("trace", NULL, NULL);

	CHECK(writer && mlpd_header_init(&header, 13, NULL) == 0);
	CHECK(mlpd_writer_write(writer, &event, NULL) == 0 && mlpd_writer_close(writer, NULL) == 0);

	/* Bad options must not empty the file. */
	CHECK(!mlpd_writer_open("trace", &unknown, &error));
	CHECK_NUMBER(error.code, MLPD_ERROR_INVALID);

	struct read_result reading = read_and_close(mlpd_reader_open("trace", NULL, NULL));
	CHECK_HOLDS(reading.lines,
	            "\"major\":1,\"minor\":1,\"data_version\":13,\"pointer_size\":8");
	free(reading.lines);

	CHECK(!mlpd_writer_open("absent/trace", NULL, &error));
	CHECK_NUMBER(error.errnum, ENOENT);
	CHECK_TEXT(error.message, "cannot create: No such file or directory");
	CHECK(mlpd_writer_close(NULL, NULL) == 0);
}

static void full_disk(void)
{
	for (uint64_t flags = 0; flags <= (MLPD_WRITE_JSONL | MLPD_WRITE_GZIP); flags++) {
		struct draft draft = draft_of_version(17, flags);
		struct mlpd_error error;
		int full = open("/dev/full", O_WRONLY);

		CHECK(full >= 0 && dup2(full, draft.fd) == draft.fd);
		CHECK(mlpd_writer_flush(draft.writer, NULL) == -1);
		CHECK(mlpd_writer_write(draft.writer, &enter, NULL) == -1);
		CHECK(mlpd_writer_close(draft.writer, &error) == -1);
		CHECK_NUMBER(error.code, MLPD_ERROR_SYSTEM);
		CHECK_NUMBER(error.errnum, ENOSPC);
		CHECK_TEXT(error.message, "cannot write: No space left on device");
		CHECK(close(draft.fd) == 0 && close(full) == 0);
	}
}

/* Copies a trace that is read with those flags, and counts the steps that it came with. */
static struct bytes copy(const char *name, uint64_t reading, uint64_t writing, bool batches,
                         size_t *steps)
{
	struct mlpd_reader_options options = {sizeof(options), .flags = reading};
	struct mlpd_reader *reader = mlpd_reader_open(data_path(name), &options, NULL);
	struct draft draft = draft_open(writing);
	const struct mlpd_event *events;
	size_t count;

	CHECK(reader);
	while (mlpd_reader_next_batch(reader, &events, &count, NULL) > 0) {
		for (size_t i = 0; i < count; i++) {
			*steps += events[i].flags & MLPD_HAS_STEPS ? events[i].call.count : 0;
			if (!batches)
				draft_add(draft, &events[i]);
		}
		CHECK(!batches || mlpd_writer_write_batch(draft.writer, events, count, NULL) == 0);
	}
	mlpd_reader_close(reader);
	return draft_close(draft);
}

static void steps(void)
{
	for (uint64_t flags = 0; flags <= MLPD_WRITE_JSONL; flags++) {
		for (int batches = 0; batches < 2; batches++) {
			size_t count = 0;
			struct bytes wanted = copy("v15-calls", 0, flags, batches, &count);
			struct bytes got =
				copy("v15-calls", MLPD_READ_STEPS, flags, batches, &count);

			CHECK(count > 1000);
			CHECK_NUMBER(got.size, wanted.size);
			CHECK(memcmp(got.data, wanted.data, got.size) == 0);
			free(got.data);
			free(wanted.data);
		}
	}
}

static void bad_steps(void)
{
	static const struct mlpd_step two[] = {{0x10, 2, MLPD_UNWIND}, {0x10, 1, MLPD_ALLOC}};
	struct draft draft = draft_of_version(17, 0);
	struct mlpd_event event = enter;
	struct mlpd_error error;

	event.flags = MLPD_HAS_STEPS;
	event.call.count = 2;
	CHECK(mlpd_writer_write(draft.writer, &event, &error) < 0);
	CHECK_TEXT(error.message, "bad enter event: \"steps\" is missing");
	event.call.steps = two;
	CHECK(mlpd_writer_write_batch(draft.writer, &event, 1, &error) < 0);
	CHECK_NUMBER(error.code, MLPD_ERROR_INVALID);
	event.call.count = 1;
	draft_add(draft, &event);

	struct read_result reading = read_draft(draft);
	CHECK_NUMBER(reading.kinds[MLPD_ENTER], 1);
	CHECK_HOLDS(reading.lines, ENTER_LINE
	            "{\"type\":\"unwind\",\"time\":7,\"thread\":\"0x7\",\"method\":\"0x10\"}\n");
	free(reading.lines);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		{"no_buffer_events", no_buffer_events},
		{"own_buffers", own_buffers},
		{"null_first", null_first},
		{"time_zero", time_zero},
		{"inherited_times", inherited_times},
		{"refused_kinds", refused_kinds},
		{"refused_values", refused_values},
		{"missing_fields", missing_fields},
		{"steps", steps},
		{"bad_steps", bad_steps},
		{"flushing", flushing},
		{"paths", paths},
		{"full_disk", full_disk},
		{0},
	};

	return check_run(tests, argc, argv);
}

/* Reading input that is cut, damaged or past a limit. */
#include "traces.h"

static size_t buffer_size(const char *buffer)
{
	const unsigned char *length = (const unsigned char *)buffer + LENGTH_AT;

	return BUFFER_HEADER + length[0] + 256U * length[1];
}

/* The length of the lines before buffer number `count`, from 0. */
static size_t before_buffer(const char *lines, size_t count)
{
	const char *at = lines;

	for (size_t i = 0; i <= count; i++) {
		at = strstr(at + 1, "{\"type\":\"buffer\"");
		CHECK(at);
	}
	return (size_t)(at - lines);
}

static void cut_binary(const char *name)
{
	struct bytes trace = small_trace(name, 0);
	struct read_result all = read_memory(trace.data, trace.size);
	size_t whole = header_size(trace), buffers = 0;

	for (size_t size = 1; size < whole; size++)
		check_error(read_memory(trace.data, size), MLPD_ERROR_NOT_A_TRACE, size,
		            "the file header is cut short");
	for (size_t size = whole; size < trace.size; size++) {
		struct read_result cut = read_memory(trace.data, size);

		if (size == whole + buffer_size(trace.data + whole)) {
			whole = size;
			buffers++;
		}
		CHECK_NUMBER(cut.kinds[MLPD_BUFFER], buffers);
		if (buffers) {
			CHECK_NUMBER(strlen(cut.lines), before_buffer(all.lines, buffers));
			CHECK(strncmp(cut.lines, all.lines, strlen(cut.lines)) == 0);
		}
		if (size == whole)
			check_clean(cut, cut.lines);
		else
			check_error(cut, MLPD_ERROR_CUT, whole, "the trace is cut short");
	}
	CHECK(buffers > 3);
	free(all.lines);
	free(trace.data);
}

static void cut_everywhere(void)
{
	cut_binary("v11-sample");
	cut_binary("v17-extras");
}

static void cut_gzip(void)
{
	struct bytes packed = small_trace("v17-extras", MLPD_WRITE_GZIP);
	struct read_result all = read_memory(packed.data, packed.size);
	size_t events = 0;

	for (size_t size = 2; size < packed.size; size++) {
		struct read_result cut = read_memory(packed.data, size);

		CHECK(cut.events >= events);
		events = cut.events;
		CHECK(events < 2 || strncmp(cut.lines, all.lines, strlen(cut.lines)) == 0);
		check_error(cut, events ? MLPD_ERROR_CUT : MLPD_ERROR_NOT_A_TRACE, cut.error.offset,
		            "the gzip stream is cut short");
	}
	CHECK_NUMBER(events, all.events);
	free(all.lines);
	free(packed.data);
}

static void cut_json(void)
{
	static const char text[] =
		"{\"type\":\"header\",\"data_version\":17}\n"
		"{\"type\":\"aot_id\",\"time\":-12,\"name\":\"a}\\\"\\u00e9\\ud83d\\ude00 γ線😀\"}\n"
		"{\"type\":\"gc_moves\",\"moves\":[{\"from\":8,\"to\":16},{\"from\":8,\"to\":24}]}\n"
		"{\"type\":\"heap_end\", \"a\":[true,false,null,-1.5e+3,{}]}\n";
	size_t start = strcspn(text, "\n") + 1, lines = 1;

	for (size_t size = start + 1; size < strlen(text); size++) {
		struct read_result cut = read_memory(text, size);

		if (text[size] == '\n') {
			start = size + 1;
			lines++;
		}
		CHECK_NUMBER(cut.events, lines);
		if (size <= start) {
			check_clean(cut, cut.lines);
		} else {
			CHECK_NUMBER(cut.error.line, lines + 1);
			check_error(cut, MLPD_ERROR_CUT, start, "the last line is cut short");
		}
	}
}

/* Wherever the first trace stops, the second is found and read whole. */
static void cut_and_joined(void)
{
	struct bytes first = small_trace("v17-extras", 0), second = small_trace("v11-sample", 0);
	struct read_result wanted = read_memory(second.data, second.size);

	for (size_t size = header_size(first); size < first.size; size++) {
		struct bytes both = {0};

		append(&both, first.data, size);
		append(&both, second.data, second.size);

		struct read_result reading = read_memory(both.data, both.size);
		CHECK_HOLDS(reading.lines, wanted.lines);
		CHECK(reading.errors <= 1);
		free(reading.lines);
		free(both.data);
	}
	free(wanted.lines);
	free(second.data);
	free(first.data);
}

/* Three buffers of ten events of three bytes. `at` gets where the second begins. */
static struct bytes three_buffers(size_t *at)
{
	struct draft draft = draft_of_version(17, 0);

	for (uint64_t thread = 1; thread <= 3; thread++) {
		if (thread == 2)
			*at = draft_flush(draft);
		for (uint64_t i = 0; i < 10; i++)
			draft_add(draft, &(struct mlpd_event){MLPD_ENTER, 0, 1000 + i * 2, thread,
			                                      .call.method = 0x5000});
	}
	return draft_close(draft);
}

static void resync(void)
{
	static const struct {
		size_t where; /* in the second buffer, like the offset */
		char byte;
		size_t enters, offset;
		const char *message;
	} cases[] = {
		{1, 'X', 20, 0, "no buffer begins where one should; skipped 78 bytes"},
		{BUFFER_HEADER + 12, 0x6f, 24, BUFFER_HEADER + 12,
	         "unknown event 0x6f for data version 17; skipped 18 bytes"},
		{BUFFER_HEADER + 29, (char)0x80, 29, BUFFER_HEADER + 27,
	         "bad enter event: \"method\" runs past the end of the buffer; skipped 3 bytes"},
		{LENGTH_AT, 27, 29, BUFFER_HEADER + 27,
	         "no buffer begins where one should; skipped 3 bytes"},
		{LENGTH_AT, 40, 30, BUFFER_HEADER + 30, "a buffer's length is wrong"},
		{LENGTH_AT + 2, 1, 20, 0,
	         "a buffer is shorter than its length says; skipped 78 bytes"},
		{LENGTH_AT + 3, 0x10, 20, 0,
	         "a buffer is past the limit of 256 MiB; skipped 78 bytes"},
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		size_t at;
		struct bytes trace = three_buffers(&at);

		trace.data[at + cases[i].where] = cases[i].byte;

		struct read_result reading = read_memory(trace.data, trace.size);
		CHECK_NUMBER(reading.kinds[MLPD_ENTER], cases[i].enters);
		CHECK_HOLDS(reading.lines, "\"time\":18,\"thread\":\"0x3\",\"method\":\"0x5000\"");
		check_error(reading, MLPD_ERROR_DAMAGED, at + cases[i].offset, cases[i].message);
		free(trace.data);
	}
}

static void false_magic(void)
{
	char junk[BUFFER_HEADER + 3] = "?\1LPM\2";
	size_t at;
	struct bytes trace = three_buffers(&at), mixed = {0};
	struct read_result wanted = read_memory(trace.data, trace.size);

	junk[1 + BUFFER_HEADER] = 0x6f;
	append(&mixed, trace.data, at);
	append(&mixed, junk, sizeof(junk));
	append(&mixed, trace.data + at, trace.size - at);

	struct read_result reading = read_memory(mixed.data, mixed.size);
	CHECK_TEXT(reading.lines, wanted.lines);
	check_error(reading, MLPD_ERROR_DAMAGED, at, "skipped 51 bytes");
	free(wanted.lines);
	free(mixed.data);
	free(trace.data);
}

/* Whatever the reader makes of a wrong byte, a writer takes it and the last buffer survives. */
static void every_byte_wrong(void)
{
	static const char *const names[] = {"v11-sample", "v17-extras"};

	for (size_t i = 0; i < 2; i++) {
		struct bytes trace = small_trace(names[i], 0);
		struct read_result all = read_memory(trace.data, trace.size);
		const char *last = all.lines + before_buffer(all.lines, all.kinds[MLPD_BUFFER] - 1);
		size_t first = header_size(trace), end = first;

		while (end + buffer_size(trace.data + end) < trace.size)
			end += buffer_size(trace.data + end);
		for (size_t at = 0; at < trace.size; at++) {
			trace.data[at] = (char)~trace.data[at];

			struct read_result reading = read_memory(trace.data, trace.size);
			/* The first buffer's header holds time zero. */
			if (at >= first + BUFFER_HEADER && at < end)
				CHECK_HOLDS(reading.lines, last);
			free(reading.lines);
			trace.data[at] = (char)~trace.data[at];
		}
		free(all.lines);
		free(trace.data);
	}
}

static void bad_gzip(void)
{
	size_t at;
	struct bytes trace = three_buffers(&at), packed = {0};

	append_gzip(&packed, trace.data, at);

	size_t second = packed.size;
	append_gzip(&packed, trace.data + at, trace.size - at);
	packed.data[packed.size - 8] ^= 1;

	struct read_result reading = read_memory(packed.data, packed.size);
	CHECK_NUMBER(reading.kinds[MLPD_ENTER], 30);
	check_error(reading, MLPD_ERROR_DAMAGED, trace.size, "bad gzip checksum");

	packed.data[second + 10] |= 6; /* a type of block that deflate lacks */
	reading = read_memory(packed.data, packed.size);
	CHECK_NUMBER(reading.kinds[MLPD_ENTER], 10);
	check_error(reading, MLPD_ERROR_DAMAGED, at, "damaged gzip data");
	free(packed.data);
	free(trace.data);
}

/* One event: the `lead`, that many of the `filler`, and a zero. NULL `part`: it is good. */
static void check_event(const char *lead, char filler, size_t count, const char *part)
{
	struct bytes trace = draft_close(draft_of_version(17, 0));
	size_t at = trace.size + BUFFER_HEADER, length = strlen(lead) + count + 1;
	char header[BUFFER_HEADER] = "\1LPM", *rest = calloc(count + 1, 1);

	CHECK(rest);
	for (size_t i = 0; i < 4; i++)
		header[LENGTH_AT + i] = (char)(length >> 8 * i);
	append(&trace, header, sizeof(header));
	append(&trace, lead, strlen(lead));
	append(&trace, memset(rest, filler, count), count + 1);

	struct read_result reading = read_memory(trace.data, trace.size);
	CHECK_NUMBER(reading.events, part ? 2 : 3);
	if (part)
		check_error(reading, MLPD_ERROR_DAMAGED, at, part);
	else
		check_clean(reading, reading.lines);
	free(rest);
	free(trace.data);
}

static void limits(void)
{
	check_event("\x1a\1", 'x', MLPD_MAX_NAME_BYTES, NULL);
	check_event("\x1a\1", 'x', MLPD_MAX_NAME_BYTES + 1, "\"name\" is past the limit of 1 MiB");
	check_event("\x84\1\1\x80\x80\4", 1, MLPD_MAX_FRAMES - 1, NULL);
	check_event("\x84\1\1\x81\x80\4", 1, MLPD_MAX_FRAMES,
	            "\"frames\" is past the limit of 65,536");
	check_event("\x06", (char)0x80, 9, NULL);
	check_event("\x06", (char)0x80, 10, "\"time\" is a number of over 10 bytes");
	check_event("\x31\1\2", 1, 1, NULL);
	check_event("\x31\1\3", 1, 2, "\"count\" is odd");
	check_event("\x31\1\xfe\xff\xff\xff\x7f", 1, 9,
	            "\"count\" is more than the buffer can hold");
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		{"cut_everywhere", cut_everywhere},
		{"cut_gzip", cut_gzip},
		{"cut_json", cut_json},
		{"cut_and_joined", cut_and_joined},
		{"resync", resync},
		{"false_magic", false_magic},
		{"every_byte_wrong", every_byte_wrong},
		{"bad_gzip", bad_gzip},
		{"limits", limits},
		{0},
	};

	return check_run(tests, argc, argv);
}

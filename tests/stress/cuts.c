/* A small trace of each version, cut at every byte, through mlpd-cat. */
#include "tests/rig/generate.h"
#include "tests/rig/run.h"
#include "wire/kinds.h"

#define BUFFERS 4

static size_t end_of_buffer(struct bytes trace, size_t at)
{
	const unsigned char *length = (const unsigned char *)trace.data + at + LENGTH_AT;

	return at + BUFFER_HEADER + length[0] + (size_t)256 * length[1];
}

/* The header, and a few buffers of what the threads do. */
static struct bytes short_trace(uint32_t version)
{
	struct bytes whole = generate((struct recipe){version, version, .steps = 16}), trace = {0};
	size_t at = header_size(whole), buffers = 0;

	append(&trace, whole.data, at);
	for (size_t end; at < whole.size && buffers < BUFFERS; at = end) {
		end = end_of_buffer(whole, at);
		if (end - at < (size_t)2 * BUFFER_HEADER) {
			append(&trace, whole.data + at, end - at);
			buffers++;
		}
	}
	CHECK_NUMBER(buffers, BUFFERS);
	free(whole.data);
	return trace;
}

/* The input holds the first `size` bytes of the trace. */
static void check_cut(struct bytes input, struct bytes trace, size_t size, bool packed)
{
	struct outcome outcome = run((struct job){"mlpd-cat -f mlpd", .input = input});
	size_t whole = header_size(trace);

	if (size < whole) {
		CHECK_NUMBER(outcome.status, 1);
		CHECK_NUMBER(outcome.output.size, 0);
	} else {
		while (whole < size && end_of_buffer(trace, whole) <= size)
			whole = end_of_buffer(trace, whole);
		CHECK_NUMBER(outcome.status, whole == size && !packed ? 0 : 3);
		CHECK_NUMBER(outcome.output.size, whole);
		CHECK(memcmp(outcome.output.data, trace.data, whole) == 0);
	}
	if (outcome.status && input.size > 1)
		CHECK_HOLDS(outcome.messages.data, "cut short");
	outcome_free(outcome);
}

static void plain(void)
{
	for (uint32_t version = MLPD_MIN_DATA_VERSION; version <= MLPD_MAX_DATA_VERSION;
	     version++) {
		struct bytes trace = short_trace(version);

		for (size_t size = 0; size <= trace.size; size++)
			check_cut((struct bytes){trace.data, size}, trace, size, false);
		free(trace.data);
	}
}

/* How much zlib itself can make of it. */
static size_t inflated_size(struct bytes packed)
{
	Bytef block[1 << 12];
	z_stream z = {.next_in = (Bytef *)packed.data,
	              .avail_in = (uInt)packed.size,
	              .next_out = block,
	              .avail_out = sizeof(block)};

	CHECK(inflateInit2(&z, 16 + MAX_WBITS) == Z_OK);
	inflate(&z, Z_SYNC_FLUSH);
	inflateEnd(&z);
	return z.total_out;
}

static void gzipped(void)
{
	for (uint32_t version = MLPD_MIN_DATA_VERSION; version <= MLPD_MAX_DATA_VERSION;
	     version++) {
		struct bytes trace = short_trace(version), packed = {0};

		append_gzip(&packed, trace.data, trace.size);
		for (struct bytes cut = {packed.data, 0}; cut.size < packed.size; cut.size++)
			check_cut(cut, trace, inflated_size(cut), true);
		free(packed.data);
		free(trace.data);
	}
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {{"plain", plain}, {"gzipped", gzipped}, {0}};

	return check_run(tests, argc, argv);
}

/* Each build of the decoder's short cuts that this processor can run, on bytes of known meaning. */
#include "wire/decode_simd.h"

#include "traces.h"
#include "wire/leb128.h"

#define EVENTS 3000
#define MOST_FRAMES 150

/* What an event was made of: a call has one method, and a throw has its frames. */
struct truth {
	uint32_t kind;
	uint64_t time_ns;
	size_t end; /* in the payload */
	size_t count;
	uint64_t methods[MOST_FRAMES];
};

static struct truth truths[EVENTS];

static uint64_t random_below(uint64_t limit)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return (state >> 24) % limit;
}

/* Appends a number of up to `usual` bytes, or now and then of up to 10, and returns it. */
static uint64_t append_number(struct bytes *payload, uint64_t usual, bool is_signed)
{
	size_t length = 1 + (size_t)random_below(random_below(40) ? usual : LEB128_MAX_BYTES);
	uint64_t value = 0;
	uint8_t byte = 0;

	for (size_t i = 0; i < length; i++) {
		byte = (uint8_t)random_below(0x80);
		value |= (uint64_t)byte << 7 * i;
		append(payload, &(uint8_t){i + 1 < length ? byte | 0x80 : byte}, 1);
	}
	return is_signed && byte & 0x40 && length < LEB128_MAX_BYTES
	               ? value | UINT64_MAX << 7 * length
	               : value;
}

/* Times stay short of the top bit, past which there are no steps. */
static struct bytes make_payload(uint64_t mask, uint64_t usual)
{
	struct bytes payload = {0};
	uint64_t time_ns = 0, method = 0;

	for (struct truth *truth = truths; truth < truths + EVENTS; truth++) {
		bool thrown = !random_below(50);
		uint8_t number[LEB128_MAX_BYTES];
		uint64_t elapsed_ns =
			random_below((uint64_t)2 << random_below(random_below(20) ? 14 : 38));

		truth->kind = thrown ? MLPD_THROW : MLPD_ENTER + (uint32_t)random_below(3);
		truth->time_ns = time_ns += elapsed_ns;
		truth->count = thrown ? (size_t)random_below(MOST_FRAMES) : 1;
		append(&payload, thrown ? &kinds[MLPD_THROW].stack_tag : &kinds[truth->kind].tag,
		       1);
		append(&payload, number, leb128_write(number, elapsed_ns));
		if (thrown) {
			append_number(&payload, usual, true);
			append(&payload, number, leb128_write(number, truth->count));
		}
		for (size_t i = 0; i < truth->count; i++)
			truth->methods[i] = (method += append_number(&payload, usual, true)) & mask;
		truth->end = payload.size;
	}
	return payload;
}

static void check_event(const struct truth *truth, uint32_t kind, uint64_t time_ns,
                        const uint64_t *methods, size_t count)
{
	CHECK(truth < truths + EVENTS);
	CHECK_NUMBER(kind, truth->kind);
	CHECK_NUMBER(time_ns, truth->time_ns);
	CHECK_NUMBER(count, truth->count);
	for (size_t i = 0; i < count; i++)
		CHECK_NUMBER(methods[i], truth->methods[i]);
}

/* Returns the truth that comes after the event and its steps. */
static const struct truth *check_with_steps(const struct truth *truth, const struct mlpd_event *e)
{
	uint64_t time_ns = e->time_ns;

	if (e->kind == MLPD_THROW)
		check_event(truth++, e->kind, time_ns, e->thrown.stack.methods,
		            e->thrown.stack.depth);
	else
		check_event(truth++, e->kind, time_ns, &e->call.method, 1);
	if (!(e->flags & MLPD_HAS_STEPS))
		return truth;
	for (const struct mlpd_step *step = e->call.steps; step < e->call.steps + e->call.count;
	     step++)
		check_event(truth++, step->kind, time_ns += step->elapsed_ns, &step->method, 1);
	CHECK_NUMBER(e->call.last_ns, time_ns);
	return truth;
}

/*
 * Decodes the first `size` bytes, with nothing readable behind them. Returns how many were steps.
 */
static size_t check_payload(struct decoder *decoder, struct bytes payload, size_t size)
{
	uint8_t *copy = malloc(size);
	const struct truth *truth = truths;
	struct mlpd_event events[64];
	struct arena arena = {0};
	size_t count, all = 0;
	int result = 0;

	CHECK(copy);
	memcpy(copy, payload.data, size);

	struct cursor cursor = {.at = copy, .end = copy + size};
	while (result == 0 && cursor.at < cursor.end) {
		result = decode_events(decoder, &cursor, &arena, events, COUNT_OF(events), &count,
		                       NULL);
		for (size_t i = 0; i < count; i++)
			truth = check_with_steps(truth, &events[i]);
		all += count;
	}

	size_t whole = truth > truths ? truth[-1].end : 0;
	CHECK_NUMBER(cursor.at - copy, whole);
	CHECK_NUMBER(result, whole == size ? 0 : -1);
	CHECK(whole == payload.size || truth->end > size);
	arena_free(&arena);
	free(copy);
	return (size_t)(truth - truths) - all;
}

static void check_levels(uint32_t pointer_size, uint64_t usual)
{
	struct mlpd_header header;
	struct decoder decoder;

	CHECK(mlpd_header_init(&header, 17, NULL) == 0);
	header.pointer_size = pointer_size;
	decoder_init(&decoder, &header);

	struct bytes payload = make_payload(decoder.dialect.address_mask, usual);
	for (decoder.level = SIMD_PORTABLE; decoder.level <= simd_best_level(); decoder.level++) {
		CHECK(check_payload(&decoder, payload, payload.size) > EVENTS / 2);
		for (size_t size = 1; size < 1500; size++)
			check_payload(&decoder, payload, size);
	}
	free(payload.data);
}

static void levels(void)
{
	for (uint64_t usual = 1; usual <= 8; usual++) {
		check_levels(4, usual);
		check_levels(8, usual);
	}
}

/* The largest short calls, in one long run, so that any sum in a narrow lane would overflow. */
static void check_long_run(const uint8_t *delta, int64_t difference)
{
	enum {
		CALLS = 40000,
		ELAPSED_NS = (1 << 21) - 1
	};
	static struct mlpd_step steps[CALLS];
	struct mlpd_header header;
	struct decoder decoder;
	struct bytes payload = {0};

	CHECK(mlpd_header_init(&header, 17, NULL) == 0);
	header.pointer_size = 8;
	decoder_init(&decoder, &header);
	for (size_t i = 0; i < CALLS; i++) {
		append(&payload, &kinds[MLPD_ENTER].tag, 1);
		append(&payload, "\xff\xff\x7f", 3);
		append(&payload, delta, 4);
	}
	for (decoder.level = SIMD_PORTABLE; decoder.level <= simd_best_level(); decoder.level++) {
		const uint8_t *start = (const uint8_t *)payload.data;
		struct cursor cursor = {.at = start, .end = start + payload.size};
		size_t count = simd_steps(&decoder, &cursor, steps, CALLS);

		CHECK(count > CALLS - BLOCK_ROOM);
		CHECK_NUMBER(cursor.at - start, count * (payload.size / CALLS));
		CHECK_NUMBER(cursor.time_ns, (uint64_t)count * ELAPSED_NS);
		CHECK_NUMBER(cursor.method, count * (uint64_t)difference);
		for (size_t i = 0; i < count; i++) {
			CHECK_NUMBER(steps[i].method, (i + 1) * (uint64_t)difference);
			CHECK_NUMBER(steps[i].elapsed_ns, ELAPSED_NS);
		}
	}
	free(payload.data);
}

static void long_runs(void)
{
	check_long_run((const uint8_t[]){0xff, 0xff, 0xff, 0x3f}, (1 << 27) - 1);
	check_long_run((const uint8_t[]){0x80, 0x80, 0x80, 0x40}, -(1 << 27));
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {{"levels", levels}, {"long-runs", long_runs}, {0}};

	return check_run(tests, argc, argv);
}

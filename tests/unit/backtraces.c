/* The decoder's cache of backtraces, against the decoder without it and against what was written.
 */
#include "wire/backtrace_cache.h"

#include "traces.h"
#include "wire/decode_simd.h"
#include "wire/event_extras.h"

#define MOST_FRAMES 90

static size_t frame_limit = MOST_FRAMES;

static uint64_t mix(uint64_t value)
{
	return hash_mix(1, value);
}

/* Stack `number` is always the same. Its frames lie from a few bytes to most of memory apart. */
static struct mlpd_stack stack_of(uint64_t number, uint64_t mask, uint64_t *methods)
{
	struct mlpd_stack stack = {methods, NULL, (size_t)(mix(number) % frame_limit)};

	for (size_t i = 0; i < stack.depth; i++) {
		uint64_t random = mix(number * MOST_FRAMES + i);

		methods[i] =
			(0x55550000 + (random >> (random % 50 ? 40 + random % 23 : random % 30))) &
			mask;
	}
	return stack;
}

static struct mlpd_event alloc_of(uint64_t index, uint64_t number, uint64_t mask, uint64_t *methods)
{
	struct mlpd_event e = {.kind = MLPD_ALLOC, .time_ns = 1000 + 300 * index, .thread = 1};

	e.alloc.klass = e.alloc.vtable = 0x55000000 + mix(number) % 7 * 64;
	e.alloc.object = (mix(index) >> mix(index) % 64) << 3 & mask;
	e.alloc.size = mix(index) % 40 ? 24 : 3000000000;
	if (mix(index) % 30) {
		e.flags = MLPD_HAS_STACK;
		e.alloc.stack = stack_of(number, mask, methods);
	}
	return e;
}

static void check_alloc(const struct mlpd_event *got, const struct mlpd_event *wanted)
{
	CHECK_NUMBER(got->kind, wanted->kind);
	CHECK_NUMBER(got->time_ns, wanted->time_ns);
	if (got->kind != MLPD_ALLOC)
		return;
	CHECK_NUMBER(got->flags, wanted->flags);
	CHECK_NUMBER(got->alloc.klass | got->alloc.vtable,
	             wanted->alloc.klass | wanted->alloc.vtable);
	CHECK_NUMBER(got->alloc.object, wanted->alloc.object);
	CHECK_NUMBER(got->alloc.size, wanted->alloc.size);
	CHECK_NUMBER(got->alloc.stack.depth, wanted->alloc.stack.depth);
	for (size_t i = 0; i < got->alloc.stack.depth; i++)
		CHECK_NUMBER(got->alloc.stack.methods[i], wanted->alloc.stack.methods[i]);
}

/* Decodes a copy with nothing readable behind it in both ways. Returns how many events had ids. */
static size_t check_payload(struct decoder *decoder, const struct mlpd_event *buffer,
                            const char *payload, size_t size)
{
	uint8_t *copy = memcpy(malloc(size), payload, size);
	struct cursor cursor = decode_begin(buffer, copy, size), plain_cursor = cursor;
	struct decoder plain = *decoder;
	struct arena arena = {0};
	size_t ids = 0;

	plain.backtraces = NULL;
	for (int result = 0; result == 0 && cursor.at < cursor.end;) {
		struct mlpd_event got[16], wanted[16];
		size_t count, plain_count;

		result = decode_events(decoder, &cursor, &arena, got, 16, &count, NULL);
		CHECK_NUMBER(result, decode_events(&plain, &plain_cursor, &arena, wanted, 16,
		                                   &plain_count, NULL));
		CHECK_NUMBER(count, plain_count);
		CHECK(cursor.at == plain_cursor.at && cursor.method == plain_cursor.method);
		for (size_t i = 0; i < count; i++) {
			check_alloc(&got[i], &wanted[i]);
			ids += event_stack_id(&got[i]) != 0;
		}
	}
	arena_free(&arena);
	free(copy);
	return ids;
}

static void check_version(struct backtrace_cache *cache, uint32_t version, uint32_t pointer_size)
{
	uint64_t mask = pointer_size == 4 ? UINT32_MAX : UINT64_MAX, methods[MOST_FRAMES];
	struct draft draft = draft_open(0);
	struct mlpd_header header;
	struct mlpd_event buffer;
	struct decoder decoder;

	CHECK(mlpd_header_init(&header, version, NULL) == 0);
	header.pointer_size = pointer_size;
	draft_add(draft, &(struct mlpd_event){.kind = MLPD_HEADER, .header = &header});
	for (uint64_t i = 0; i < 60; i++) {
		struct mlpd_event e = alloc_of(i, i % 5 ? i % 7 : mix(i) % 7, mask, methods);

		draft_add(draft, &e);
	}

	struct bytes trace = draft_close(draft);
	char *payload = trace.data + header_size(trace) + BUFFER_HEADER;
	size_t size = decode_buffer((uint8_t *)payload - BUFFER_HEADER, &buffer);
	decoder_init(&decoder, &header);
	decoder.backtraces = cache;
	for (decoder.level = SIMD_PORTABLE; decoder.level <= simd_best_level(); decoder.level++) {
		CHECK(check_payload(&decoder, &buffer, payload, size) > 30);
		for (size_t at = 1; at < MIN(size, 2500); at++) {
			check_payload(&decoder, &buffer, payload, at);
			((uint8_t *)payload)[at] ^= at % 2 ? 0x80 : 0x01;
			check_payload(&decoder, &buffer, payload, MIN(size, 3000));
			((uint8_t *)payload)[at] ^= at % 2 ? 0x80 : 0x01;
		}
	}
	free(trace.data);
}

/* One cache serves them all, as it does joined traces. */
static void damaged(void)
{
	struct backtrace_cache cache = {0};

	check_version(&cache, 17, 8);
	check_version(&cache, 17, 4);
	check_version(&cache, 13, 8);
	check_version(&cache, 11, 8);
	check_version(&cache, 11, 4);
	backtrace_cache_free(&cache);
}

/* First each stack comes three times, so that the cache is renewed. Then none comes twice. */
#define REPEATING 240000
#define OVERFLOW_EVENTS 360000

static uint64_t overflow_stack(uint64_t index)
{
	return index < REPEATING ? index / 30 * 10 + index % 10 : index;
}

static void overflow(void)
{
	struct mlpd_reader_options options = {sizeof(options), .jobs = 2};
	struct draft draft = draft_of_version(17, 0);
	uint64_t methods[MOST_FRAMES], index = 0, late_ids = 0, most_id = 0;
	uint64_t *stack_by_id = calloc(OVERFLOW_EVENTS, sizeof(*stack_by_id));
	const struct mlpd_event *got;

	frame_limit = 12;
	for (uint64_t i = 0; i < OVERFLOW_EVENTS; i++) {
		struct mlpd_event e = alloc_of(i, overflow_stack(i), UINT64_MAX, methods);

		draft_add(draft, &e);
	}

	struct bytes trace = draft_close(draft);
	struct mlpd_reader *reader =
		mlpd_reader_open_memory(trace.data, trace.size, &options, NULL);
	while (mlpd_reader_next(reader, &got, NULL) > 0) {
		if (got->kind != MLPD_ALLOC)
			continue;

		struct mlpd_event wanted =
			alloc_of(index, overflow_stack(index), UINT64_MAX, methods);
		uint64_t id = event_stack_id(got), sum = 0;
		check_alloc(got, &wanted);
		for (size_t i = 0; i < got->alloc.stack.depth; i++)
			sum = mix(sum + methods[i]);
		CHECK(!id || !stack_by_id[id] || stack_by_id[id] == sum);
		stack_by_id[id] = sum;
		most_id = MAX(most_id, id);
		late_ids += id && index > OVERFLOW_EVENTS - 20000;
		index++;
	}
	CHECK_NUMBER(index, OVERFLOW_EVENTS);
	CHECK(most_id > BACKTRACE_SLOTS);
	CHECK_NUMBER(late_ids, 0);
	mlpd_reader_close(reader);
	free(stack_by_id);
	free(trace.data);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {{"damaged", damaged}, {"overflow", overflow}, {0}};

	return check_run(tests, argc, argv);
}

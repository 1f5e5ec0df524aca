/* Decodes allocations by the ends of their numbers. Repeats alloc_fields of layout.h. */
#include "wire/decode_allocs.h"

#include "wire/backtrace_cache.h"
#include "wire/decode_simd.h"
#include "wire/event_extras.h"

/* The tag, time, class, object, size and depth, and the first frame or the flags of old versions.
 */
#define HEAD_NUMBERS 7
#define HEAD_BYTES 32

/* Deeper backtraces are left to decode.c, which bounds the memory that one batch can take. */
#define MAX_CACHED_DEPTH 1024

/* The numbers of a block, and the position of the next one. */
struct numbers {
	const uint8_t *block;
	uint64_t ends;
	size_t start;
};

static ALWAYS_INLINE uint64_t next_number(struct numbers *numbers, bool is_signed, bool bmi2)
{
	const uint8_t *bytes = numbers->block + numbers->start;
	size_t length = next_end(&numbers->ends) + 1 - numbers->start;

	numbers->start += length;
	return is_signed ? read_signed(bytes, length, bmi2) : read_unsigned(bytes, length, bmi2);
}

/* Whether the numbers that an allocation begins with are all there, and each fits a word. */
static ALWAYS_INLINE bool has_plain_head(uint64_t ends)
{
	return __builtin_popcountll(ends) >= HEAD_NUMBERS &&
	       !long_numbers(ends | UINT64_MAX << HEAD_BYTES);
}

/* The byte after the next `count` numbers, or NULL if that is too near the end of the buffer. */
static ALWAYS_INLINE const uint8_t *skip_numbers(const uint8_t *at, size_t count,
                                                 const uint8_t *end, bool bmi2)
{
	if (!count)
		return at;
	for (; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
		uint64_t ends = find_ends(at, bmi2);
		size_t found = (size_t)__builtin_popcountll(ends);

		if (found >= count)
			return at + nth_end(ends, count, bmi2) + 1;
		count -= found;
	}
	return NULL;
}

/* For a backtrace that was not guessed. `key.length` reaches to the end of the buffer. */
static ALWAYS_INLINE const struct cached_backtrace *look_up(const struct decoder *decoder,
                                                            struct backtrace_key key, size_t depth,
                                                            struct arena *arena, bool bmi2)
{
	const uint8_t *end = key.deltas + key.length;
	const uint8_t *after = skip_numbers(
		key.deltas, depth - dialect_has(&decoder->dialect, HAS_METHOD_BACKTRACES), end,
		bmi2);

	if (unlikely(!after))
		return NULL;
	key.length = (size_t)(after - key.deltas);

	const struct cached_backtrace *known = backtrace_cache_find(decoder->backtraces, key);
	return known ? known
	             : backtrace_cache_add(decoder->backtraces, decoder, key, depth, end, arena);
}

/* Reads a backtrace, and moves the cursor past it. False leaves the cursor as it was. */
static ALWAYS_INLINE bool read_backtrace(const struct decoder *decoder,
                                         const struct dialect *dialect, struct cursor *cursor,
                                         struct numbers numbers, struct arena *arena,
                                         struct mlpd_event *event, bool bmi2)
{
	bool chained = dialect_has(dialect, HAS_METHOD_BACKTRACES);

	if (dialect_has(dialect, HAS_ZERO_FLAGS) && next_number(&numbers, false, bmi2))
		return false;

	uint64_t depth = next_number(&numbers, false, bmi2);
	if (unlikely(depth - 1 >= MAX_CACHED_DEPTH))
		return false;

	uint64_t method = cursor->method + (chained ? next_number(&numbers, true, bmi2) : 0);
	const uint8_t *deltas = numbers.block + numbers.start;
	struct backtrace_key key = {(chained ? method : cursor->pointer_base) &
	                                    dialect->address_mask,
	                            deltas, (size_t)(cursor->end - deltas)};
	const struct cached_backtrace *known =
		backtrace_cache_guess(decoder->backtraces, key, (size_t)depth);
	if (unlikely(!known) && !(known = look_up(decoder, key, (size_t)depth, arena, bmi2)))
		return false;
	event->alloc.stack = (struct mlpd_stack){.methods = known->methods, .depth = (size_t)depth};
	event_set_stack_id(event, known->id);
	cursor->method = method + known->sum;
	cursor->at = deltas + known->length;
	return true;
}

static ALWAYS_INLINE struct mlpd_event *
read_allocs(const struct decoder *decoder, const struct dialect dialect, struct cursor *cursor,
            struct arena *arena, struct mlpd_event *event, const struct mlpd_event *end, bool bmi2)
{
	struct cursor c = *cursor;

	for (; event < end && c.end - c.at >= BLOCK_ROOM; event++) {
		struct decode_tag tag = decoder->tags[*c.at];
		struct numbers numbers = {c.at, find_first_ends(c.at, HEAD_BYTES, bmi2), 0};

		if (unlikely(tag.kind != MLPD_ALLOC || !has_plain_head(numbers.ends)))
			break;
		numbers.start = next_end(&numbers.ends) + 1;

		uint64_t time_ns = c.time_ns + next_number(&numbers, false, bmi2);
		uint64_t id =
			(c.pointer_base + next_number(&numbers, true, bmi2)) & dialect.address_mask;
		event->alloc.vtable = dialect_has(&dialect, HAS_VTABLES) ? id : 0;
		event->alloc.klass = id - event->alloc.vtable;
		event->alloc.object = (c.object_base + next_number(&numbers, true, bmi2)) << 3 &
		                      dialect.address_mask;
		event->alloc.size = next_number(&numbers, false, bmi2);
		if (!tag.flags) {
			event->alloc.stack = (struct mlpd_stack){0};
			event_set_stack_id(event, 0);
			c.at += numbers.start;
		} else if (!read_backtrace(decoder, &dialect, &c, numbers, arena, event, bmi2)) {
			break;
		}
		event->kind = MLPD_ALLOC;
		event->flags = tag.flags;
		event->time_ns = c.time_ns = time_ns;
		event->thread = c.thread;
	}
	*cursor = c;
	return event;
}

static TARGET_BMI2 struct mlpd_event *bmi2_allocs(const struct decoder *decoder,
                                                  struct cursor *cursor, struct arena *arena,
                                                  struct mlpd_event *event,
                                                  const struct mlpd_event *end)
{
	/* With the dialect of today's Mono as a constant, the loop is a good deal shorter. */
	const struct dialect usual = {.features =
	                                      1ULL << HAS_VTABLES | 1ULL << HAS_METHOD_BACKTRACES,
	                              .address_mask = UINT64_MAX};

	if (dialect_has(&decoder->dialect, HAS_VTABLES) &&
	    decoder->dialect.address_mask == UINT64_MAX)
		return read_allocs(decoder, usual, cursor, arena, event, end, true);
	return read_allocs(decoder, decoder->dialect, cursor, arena, event, end, true);
}

struct mlpd_event *decode_allocs(const struct decoder *decoder, struct cursor *cursor,
                                 struct arena *arena, struct mlpd_event *event,
                                 const struct mlpd_event *end)
{
	if (!backtrace_cache_prepare(decoder->backtraces, decoder, arena))
		return event;
	return decoder->level >= SIMD_BMI2
	               ? bmi2_allocs(decoder, cursor, arena, event, end)
	               : read_allocs(decoder, decoder->dialect, cursor, arena, event, end, false);
}

/* Decodes allocations by the ends of their numbers. Repeats alloc_fields of layout.h. */
#include "wire/decode_allocs.h"

#include "wire/backtrace_cache.h"
#include "wire/decode_simd.h"
#include "wire/event_extras.h"

/* The tag, time, class, object, size and depth, and the first frame or the flags of old versions.
 */
#define HEAD_NUMBERS 7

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

/* Whether the block has the numbers that an allocation begins with, each within a word. */
static ALWAYS_INLINE bool has_plain_head(uint64_t ends, bool bmi2)
{
	return __builtin_popcountll(ends) >= HEAD_NUMBERS &&
	       !(long_numbers(ends) << (BLOCK_BYTES - 1 - nth_end(ends, HEAD_NUMBERS, bmi2)));
}

/* The byte after the next `count` numbers, or NULL if that is too near the end of the buffer. */
static ALWAYS_INLINE const uint8_t *skip_numbers(struct numbers numbers, size_t count,
                                                 const uint8_t *end, bool bmi2)
{
	size_t found;

	if (!count)
		return numbers.block + numbers.start;
	while ((found = (size_t)__builtin_popcountll(numbers.ends)) < count) {
		count -= found;
		numbers.block += BLOCK_BYTES;
		if (unlikely(end - numbers.block < BLOCK_BYTES))
			return NULL;
		numbers.ends = find_ends(numbers.block, bmi2);
	}
	return numbers.block + nth_end(numbers.ends, count, bmi2) + 1;
}

/* Reads a backtrace, and moves the cursor past it. False leaves the cursor as it was. */
static ALWAYS_INLINE bool read_backtrace(const struct decoder *decoder, struct cursor *cursor,
                                         struct numbers numbers, struct arena *arena,
                                         struct mlpd_event *event, bool bmi2)
{
	bool chained = dialect_has(&decoder->dialect, HAS_METHOD_BACKTRACES);

	if (dialect_has(&decoder->dialect, HAS_ZERO_FLAGS) && next_number(&numbers, false, bmi2))
		return false;

	uint64_t depth = next_number(&numbers, false, bmi2);
	if (unlikely(depth - 1 >= MAX_CACHED_DEPTH))
		return false;

	uint64_t method = cursor->method + (chained ? next_number(&numbers, true, bmi2) : 0);
	const uint8_t *deltas = numbers.block + numbers.start;
	struct backtrace_key key = {(chained ? method : cursor->pointer_base) &
	                                    decoder->dialect.address_mask,
	                            deltas, (size_t)(cursor->end - deltas)};
	const struct cached_backtrace *known =
		backtrace_cache_guess(decoder->backtraces, key, (size_t)depth);
	if (!known) {
		const uint8_t *after =
			skip_numbers(numbers, (size_t)depth - chained, cursor->end, bmi2);

		if (unlikely(!after))
			return false;
		key.length = (size_t)(after - deltas);
		known = backtrace_cache_find(decoder->backtraces, key);
	}
	if (unlikely(!known) && !(known = backtrace_cache_add(decoder->backtraces, decoder, key,
	                                                      (size_t)depth, cursor->end, arena)))
		return false;
	event->alloc.stack = (struct mlpd_stack){.methods = known->methods, .depth = (size_t)depth};
	event_set_stack_id(event, known->id);
	cursor->method = method + known->sum;
	cursor->at = deltas + known->length;
	return true;
}

static ALWAYS_INLINE struct mlpd_event *read_allocs(const struct decoder *decoder,
                                                    struct cursor *cursor, struct arena *arena,
                                                    struct mlpd_event *event,
                                                    const struct mlpd_event *end, bool bmi2)
{
	const struct dialect dialect = decoder->dialect;
	struct cursor c = *cursor;

	for (; event < end && c.end - c.at >= BLOCK_ROOM; event++) {
		struct decode_tag tag = decoder->tags[*c.at];
		struct numbers numbers = {c.at, find_ends(c.at, bmi2), 0};

		if (unlikely(tag.kind != MLPD_ALLOC || !has_plain_head(numbers.ends, bmi2)))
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
		} else if (!read_backtrace(decoder, &c, numbers, arena, event, bmi2)) {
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
	return read_allocs(decoder, cursor, arena, event, end, true);
}

struct mlpd_event *decode_allocs(const struct decoder *decoder, struct cursor *cursor,
                                 struct arena *arena, struct mlpd_event *event,
                                 const struct mlpd_event *end)
{
	if (!backtrace_cache_prepare(decoder->backtraces, decoder, arena))
		return event;
	return decoder->level >= SIMD_BMI2 ? bmi2_allocs(decoder, cursor, arena, event, end)
	                                   : read_allocs(decoder, cursor, arena, event, end, false);
}

/* Decodes runs of calls and frames 64 bytes at a time, portably or with BMI2. */
#include "wire/decode_simd.h"

#include "wire/leb128.h"

#ifdef __x86_64__
#include <emmintrin.h>
#define TARGET_BMI2 __attribute__((target("bmi,bmi2,popcnt")))
#else
#define TARGET_BMI2
#endif

#define WORD_BYTES 8
#define BLOCK_ROOM (BLOCK_BYTES + WORD_BYTES) /* a number is read as a whole word */
#define ELAPSED_BYTES 4                       /* the most that always fit a step */

/* By the length of a number: the mask of its bits in a word, and its sign bit. */
#define BITS(length) (0x7f7f7f7f7f7f7f7fU >> (64 - 8 * (length)))
#define SIGN(length) ((uint64_t)1 << (7 * (length)-1))
static const struct {
	uint64_t bits[WORD_BYTES + 1], sign[WORD_BYTES + 1];
} by_length = {
	.bits = {0, BITS(1), BITS(2), BITS(3), BITS(4), BITS(5), BITS(6), BITS(7), BITS(8)},
	.sign = {0, SIGN(1), SIGN(2), SIGN(3), SIGN(4), SIGN(5), SIGN(6), SIGN(7), SIGN(8)},
};

/* AMD's processors before Zen 3 have pext, but it takes hundreds of cycles. */
enum simd_level simd_best_level(void)
{
#ifdef __x86_64__
	bool bmi2 = __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
	            __builtin_cpu_supports("popcnt");
	bool slow_pext = __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
	bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
	              __builtin_cpu_supports("avx512vbmi2");

	if (bmi2 && !slow_pext)
		return avx512 ? SIMD_AVX512 : SIMD_BMI2;
#endif
	return SIMD_PORTABLE;
}

/* A bit for each byte of the block that ends a number. */
static ALWAYS_INLINE uint64_t find_ends(const uint8_t *block, bool bmi2)
{
	uint64_t ends = 0;

#ifdef __x86_64__
	if (bmi2) {
#pragma GCC unroll 4
		for (unsigned i = 0; i < BLOCK_BYTES; i += sizeof(__m128i))
			ends |= (uint64_t)_mm_movemask_epi8(
					_mm_loadu_si128((const void *)(block + i)))
			        << i;
		return ~ends;
	}
#endif
	(void)bmi2;
#pragma GCC unroll 8
	for (unsigned i = 0; i < BLOCK_BYTES; i += WORD_BYTES)
		ends |= leb128_ends(leb128_word(block + i)) * 0x0002040810204081U >> 56 << i;
	return ends;
}

/* Removes the lowest bit from `ends`, and returns its position. */
static ALWAYS_INLINE size_t next_end(uint64_t *ends)
{
	size_t position = (unsigned)__builtin_ctzll(*ends);

	*ends &= *ends - 1;
	return position;
}

static ALWAYS_INLINE uint64_t read_unsigned(const uint8_t *bytes, size_t length, bool bmi2)
{
	uint64_t word = leb128_word(bytes);

#ifdef __x86_64__
	if (bmi2) {
		/* The intrinsic could not be inlined into the portable build, even unused. */
		__asm__("pext %2, %1, %0" : "=r"(word) : "r"(word), "m"(by_length.bits[length]));
		return word;
	}
#endif
	(void)bmi2;
	return leb128_join(word & by_length.bits[length]);
}

static ALWAYS_INLINE uint64_t read_signed(const uint8_t *bytes, size_t length, bool bmi2)
{
	return (read_unsigned(bytes, length, bmi2) ^ by_length.sign[length]) -
	       by_length.sign[length];
}

static ALWAYS_INLINE size_t read_steps(const struct decoder *decoder, struct cursor *cursor,
                                       struct mlpd_step *steps, size_t capacity, bool bmi2)
{
	const uint64_t mask = decoder->dialect.address_mask;
	uint64_t time_ns = cursor->time_ns, method = cursor->method;
	const uint8_t *at = cursor->at;
	struct mlpd_step *step = steps, *stop = steps;

	while (step == stop && cursor->end - at >= BLOCK_ROOM) {
		const uint8_t *block = at;
		uint64_t ends = find_ends(block, bmi2);
		size_t count = (unsigned)__builtin_popcountll(ends) / CALL_NUMBERS, start = 0;

		if (!count || count > capacity - (size_t)(step - steps))
			break;
		for (stop = step + count; step < stop; step++) {
			uint32_t kind = decoder->tags[block[start]].kind;

			next_end(&ends);

			size_t time_end = next_end(&ends), method_end = next_end(&ends);
			if (unlikely(!kind_is_call(kind) || time_end - start > ELAPSED_BYTES ||
			             method_end - time_end > WORD_BYTES))
				break;

			uint64_t elapsed_ns =
				read_unsigned(block + start + 1, time_end - start, bmi2);
			time_ns += elapsed_ns;
			method += read_signed(block + time_end + 1, method_end - time_end, bmi2);
			*step = (struct mlpd_step){method & mask, (uint32_t)elapsed_ns, kind};
			start = method_end + 1;
		}
		at += start;
	}
	cursor->at = at;
	cursor->time_ns = time_ns;
	cursor->method = method;
	return (size_t)(step - steps);
}

static ALWAYS_INLINE size_t read_methods(const struct decoder *decoder,
                                         struct method_cursor *cursor, uint64_t *methods,
                                         size_t count, bool bmi2)
{
	const uint64_t mask = decoder->dialect.address_mask;
	const uint8_t *at = cursor->at, *end = cursor->end;
	uint64_t method = cursor->method;
	size_t done = 0, stop = 0;

	while (done == stop && done < count && end - at >= BLOCK_ROOM) {
		uint64_t ends = find_ends(at, bmi2);
		size_t start = 0;

		if (!ends)
			break;
		stop = done + (unsigned)__builtin_popcountll(ends);
		for (stop = MIN(stop, count); done < stop; done++) {
			size_t length = next_end(&ends) + 1 - start;

			if (unlikely(length > WORD_BYTES))
				break;
			method += read_signed(at + start, length, bmi2);
			methods[done] = method & mask;
			start += length;
		}
		at += start;
	}
	cursor->at = at;
	cursor->method = method;
	return done;
}

static TARGET_BMI2 size_t bmi2_steps(const struct decoder *decoder, struct cursor *cursor,
                                     struct mlpd_step *steps, size_t capacity)
{
	return read_steps(decoder, cursor, steps, capacity, true);
}

size_t simd_steps(const struct decoder *decoder, struct cursor *cursor, struct mlpd_step *steps,
                  size_t capacity)
{
	size_t done = 0;

	if (decoder->level == SIMD_PORTABLE)
		return read_steps(decoder, cursor, steps, capacity, false);
#ifdef __x86_64__
	if (decoder->level == SIMD_AVX512)
		done = avx512_steps(decoder, cursor, steps, capacity);
#endif
	return done + bmi2_steps(decoder, cursor, steps + done, capacity - done);
}

static TARGET_BMI2 size_t bmi2_methods(const struct decoder *decoder, struct method_cursor *cursor,
                                       uint64_t *methods, size_t count)
{
	return read_methods(decoder, cursor, methods, count, true);
}

size_t simd_methods(const struct decoder *decoder, struct method_cursor *cursor, uint64_t *methods,
                    size_t count)
{
#ifdef __x86_64__
	if (decoder->level == SIMD_AVX512)
		return avx512_methods(decoder, cursor, methods, count);
#endif
	return decoder->level >= SIMD_BMI2 ? bmi2_methods(decoder, cursor, methods, count)
	                                   : read_methods(decoder, cursor, methods, count, false);
}

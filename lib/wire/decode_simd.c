/* Decodes runs of calls and frames 64 bytes at a time, portably or with BMI2. */
#include "wire/decode_simd.h"

#define ELAPSED_BYTES 4 /* the most that always fit a step */
#define DETOUR_STEPS 64 /* the most that BMI2 reads before AVX2 is tried again */

/*
 * AMD's processors before Zen 3 have pext, but it takes hundreds of cycles. WITHOUT_AVX512 lets a
 * benchmark measure the lower levels.
 */
enum simd_level simd_best_level(void)
{
#ifdef __x86_64__
	bool bmi2 = __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
	            __builtin_cpu_supports("popcnt");
	bool slow_pext = __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");

	if (!bmi2 || slow_pext)
		return SIMD_PORTABLE;
#ifndef WITHOUT_AVX512
	if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
	    __builtin_cpu_supports("avx512vbmi2"))
		return SIMD_AVX512;
#endif
	return __builtin_cpu_supports("avx2") ? SIMD_AVX2 : SIMD_BMI2;
#else
	return SIMD_PORTABLE;
#endif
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

#ifdef __x86_64__
/*
 * Takes a detour through bmi2_steps around each call that is too long for avx2_steps. A detour that
 * falls short by more than a block of calls has met the end of the run.
 */
static size_t mixed_steps(const struct decoder *decoder, struct cursor *cursor,
                          struct mlpd_step *steps, size_t capacity)
{
	size_t done = 0, detour;

	do {
		done += avx2_steps(decoder, cursor, steps + done, capacity - done);
		detour = bmi2_steps(decoder, cursor, steps + done,
		                    MIN(capacity - done, DETOUR_STEPS));
		done += detour;
	} while (detour >= DETOUR_STEPS - BLOCK_BYTES / CALL_NUMBERS);
	return done;
}
#endif

size_t simd_steps(const struct decoder *decoder, struct cursor *cursor, struct mlpd_step *steps,
                  size_t capacity)
{
	size_t done = 0;

	if (decoder->level == SIMD_PORTABLE)
		return read_steps(decoder, cursor, steps, capacity, false);
#ifdef __x86_64__
	if (decoder->level == SIMD_AVX2)
		return mixed_steps(decoder, cursor, steps, capacity);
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

/* Decodes runs of calls and frames eight numbers at a time, with AVX-512 byte shuffles. */
#include "wire/decode_simd.h"

#ifdef __x86_64__

#include <immintrin.h>

#include "base/compiler.h"

#define AVX512 \
	__attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi,bmi2,lzcnt,popcnt")))

#define LANES 8 /* of 8 bytes; each lane holds a number */
#define EACH_BYTE 0x0101010101010101

/* Byte j of every lane holds j. */
static AVX512 __m512i byte_in_lane(void)
{
	return _mm512_set1_epi64(0x0706050403020100);
}

/* Every byte of lane i holds i. */
static AVX512 __m512i lane_of_byte(void)
{
	return _mm512_setr_epi64(0, EACH_BYTE, 2 * EACH_BYTE, 3 * EACH_BYTE, 4 * EACH_BYTE,
	                         5 * EACH_BYTE, 6 * EACH_BYTE, 7 * EACH_BYTE);
}

/* Lists the positions of the set bits, a byte for each. */
static AVX512 __m512i bit_positions(uint64_t bits)
{
	return _mm512_maskz_compress_epi8(
		bits, _mm512_add_epi8(_mm512_slli_epi64(lane_of_byte(), 3), byte_in_lane()));
}

/* A block, with the positions where its numbers begin and end. */
struct byte_block {
	__m512i bytes, firsts, lasts;
};

static AVX512 ALWAYS_INLINE struct byte_block index_block(__m512i bytes, uint64_t ends)
{
	return (struct byte_block){bytes, bit_positions(ends << 1 | 1), bit_positions(ends)};
}

/* Every byte of a lane of `which` tells which of the block's numbers to put in that lane. */
static AVX512 ALWAYS_INLINE __m512i read_numbers(const struct byte_block *block, __m512i which,
                                                 bool is_signed)
{
	__m512i positions =
		_mm512_add_epi8(_mm512_permutexvar_epi8(which, block->firsts), byte_in_lane());
	__m512i last = _mm512_permutexvar_epi8(which, block->lasts);
	__m512i bytes = _mm512_permutexvar_epi8(_mm512_min_epu8(positions, last), block->bytes);

	/* The last byte now repeats to the end of its lane. Those copies become its sign. */
	__mmask64 beyond = _mm512_cmpgt_epu8_mask(positions, last);
	__mmask64 negative = is_signed ? _mm512_test_epi8_mask(bytes, _mm512_set1_epi8(0x40)) : 0;
	bytes = _mm512_and_si512(_mm512_mask_mov_epi8(bytes, beyond, _mm512_movm_epi8(negative)),
	                         _mm512_set1_epi8(0x7f));

	/* Seven bits are joined to 14, to 28 and to 56. The factors are 1 and 2^7, 1 and 2^14. */
	__m512i pairs = _mm512_maddubs_epi16(_mm512_set1_epi16(1 - (1 << 15)), bytes);
	__m512i halves = _mm512_madd_epi16(pairs, _mm512_set1_epi32(1 + (1 << 30)));
	__m512i low = _mm512_set1_epi64((1 << 28) - 1);
	__m512i bits = _mm512_or_si512(_mm512_and_si512(low, halves),
	                               _mm512_andnot_si512(low, _mm512_srli_epi64(halves, 4)));
	return is_signed ? _mm512_srai_epi64(_mm512_slli_epi64(bits, 8), 8) : bits;
}

/* Returns the prefix sums of the used lanes plus *total, and sets all of *total to the last sum. */
static AVX512 ALWAYS_INLINE __m512i prefix_sums(__m512i *total, __m512i lanes, __mmask8 used)
{
	const __m512i zero = _mm512_setzero_si512();

	lanes = _mm512_maskz_mov_epi64(used, lanes);
	lanes = _mm512_add_epi64(lanes, _mm512_alignr_epi64(lanes, zero, LANES - 1));
	lanes = _mm512_add_epi64(lanes, _mm512_alignr_epi64(lanes, zero, LANES - 2));
	lanes = _mm512_add_epi64(lanes, _mm512_alignr_epi64(lanes, zero, LANES - 4));
	lanes = _mm512_add_epi64(lanes, *total);
	*total = _mm512_permutexvar_epi64(_mm512_set1_epi64(LANES - 1), lanes);
	return lanes;
}

static AVX512 uint64_t first_lane(__m512i lanes)
{
	return (uint64_t)_mm_cvtsi128_si64(_mm512_castsi512_si128(lanes));
}

/* Keeps the ends of the first `count` numbers. `count` must be under 64. */
static AVX512 uint64_t first_ends(uint64_t ends, size_t count)
{
	return _pdep_u64(((uint64_t)1 << count) - 1, ends);
}

/* Whether any of the numbers up to the last of the ends has over 8 bytes. */
static AVX512 bool has_long_number(uint64_t ends)
{
	return long_numbers(ends) << __builtin_clzll(ends);
}

/* Puts the kind for each lane's tag in the upper half of the lane, or 0 if it is not a call. */
static AVX512 __m512i read_kinds(const struct byte_block *block, __m512i which)
{
	__m512i tags = _mm512_maskz_permutexvar_epi8(
		EACH_BYTE, _mm512_permutexvar_epi8(which, block->firsts), block->bytes);
	__m512i found = _mm512_setzero_si512();

#pragma GCC unroll 3
	for (long long kind = MLPD_ENTER; kind <= MLPD_UNWIND; kind++)
		found = _mm512_mask_mov_epi64(
			found, _mm512_cmpeq_epi64_mask(tags, _mm512_set1_epi64(kinds[kind].tag)),
			_mm512_set1_epi64(kind << 32));
	return found;
}

_Static_assert(sizeof(struct mlpd_step) == 16 && offsetof(struct mlpd_step, elapsed_ns) == 8 &&
                       offsetof(struct mlpd_step, kind) == 12,
               "a step is stored as two lanes");

/* Writes LANES steps, each from a lane of `methods` and a lane of `rest`. */
static AVX512 void store_steps(struct mlpd_step *steps, __m512i methods, __m512i rest)
{
	const __m512i low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
	const __m512i high = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);

	_mm512_storeu_si512(steps, _mm512_permutex2var_epi64(methods, low, rest));
	_mm512_storeu_si512(steps + LANES / 2, _mm512_permutex2var_epi64(methods, high, rest));
}

AVX512 size_t avx512_steps(const struct decoder *decoder, struct cursor *cursor,
                           struct mlpd_step *steps, size_t capacity)
{
	const __m512i mask = _mm512_set1_epi64((long long)decoder->dialect.address_mask);
	const __m512i tag = _mm512_mullo_epi32(lane_of_byte(), _mm512_set1_epi32(CALL_NUMBERS));
	const __m512i one = _mm512_set1_epi8(1), time = _mm512_add_epi8(tag, one);
	__m512i method = _mm512_set1_epi64((long long)cursor->method),
		all_ns = _mm512_setzero_si512();
	const uint8_t *at = cursor->at, *end = cursor->end;
	size_t done = 0;

	while (capacity - done >= LANES && end - at >= BLOCK_BYTES) {
		__m512i bytes = _mm512_loadu_si512(at);
		uint64_t ends =
			first_ends(~_mm512_movepi8_mask(bytes), (size_t)CALL_NUMBERS * LANES);
		unsigned found = (unsigned)__builtin_popcountll(ends) / CALL_NUMBERS;

		if (unlikely(found < LANES))
			ends = first_ends(ends, (size_t)CALL_NUMBERS * found);
		if (!ends || has_long_number(ends))
			break;

		struct byte_block block = index_block(bytes, ends);
		__mmask8 used = (__mmask8)_bzhi_u32(0xff, found);
		__m512i kind = read_kinds(&block, tag),
			elapsed_ns = read_numbers(&block, time, false);
		if (_mm512_mask_cmple_epu64_mask(_mm512_mask_test_epi64_mask(used, kind, kind),
		                                 elapsed_ns, _mm512_set1_epi64(UINT32_MAX)) != used)
			break;

		__m512i methods = prefix_sums(
			&method, read_numbers(&block, _mm512_add_epi8(time, one), true), used);
		store_steps(steps + done, _mm512_and_si512(methods, mask),
		            _mm512_or_si512(elapsed_ns, kind));
		all_ns = _mm512_mask_add_epi64(all_ns, used, all_ns, elapsed_ns);
		done += found;
		at += BLOCK_BYTES - __builtin_clzll(ends);
	}
	cursor->at = at;
	cursor->time_ns += (uint64_t)_mm512_reduce_add_epi64(all_ns);
	cursor->method = first_lane(method);
	return done;
}

AVX512 size_t avx512_methods(const struct decoder *decoder, struct method_cursor *cursor,
                             uint64_t *methods, size_t count)
{
	const __m512i mask = _mm512_set1_epi64((long long)decoder->dialect.address_mask);
	__m512i method = _mm512_set1_epi64((long long)cursor->method);
	const uint8_t *at = cursor->at, *end = cursor->end;
	size_t done = 0;

	while (done < count && end - at >= BLOCK_BYTES) {
		__m512i bytes = _mm512_loadu_si512(at), which = lane_of_byte();
		uint64_t ends = ~_mm512_movepi8_mask(bytes);

		if (count - done < BLOCK_BYTES)
			ends = first_ends(ends, count - done);
		if (!ends || has_long_number(ends))
			break;

		struct byte_block block = index_block(bytes, ends);
		unsigned found = (unsigned)__builtin_popcountll(ends);
		for (unsigned i = 0; i < found; i += LANES) {
			__mmask8 used = (__mmask8)_bzhi_u32(0xff, found - i);
			__m512i sums =
				prefix_sums(&method, read_numbers(&block, which, true), used);

			_mm512_mask_storeu_epi64(methods + done + i, used,
			                         _mm512_and_si512(sums, mask));
			which = _mm512_add_epi8(which, _mm512_set1_epi8(LANES));
		}
		done += found;
		at += BLOCK_BYTES - __builtin_clzll(ends);
	}
	cursor->at = at;
	cursor->method = first_lane(method);
	return done;
}

#endif

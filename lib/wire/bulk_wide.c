/* bulk_methods for processors with AVX-512 and its byte shuffles: eight numbers at a time. */
#include "wire/bulk.h"

#ifdef __x86_64__

#include <immintrin.h>

#define WIDE __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

#define BLOCK_BYTES 64
#define LANES 8 /* of 8 bytes, and one for each number */
#define EACH_BYTE 0x0101010101010101

/* Byte j of every lane holds j. */
static WIDE __m512i byte_in_lane(void)
{
	return _mm512_set1_epi64(0x0706050403020100);
}

/* Every byte of lane i holds i. */
static WIDE __m512i lane_of_byte(void)
{
	return _mm512_setr_epi64(0, EACH_BYTE, 2 * EACH_BYTE, 3 * EACH_BYTE, 4 * EACH_BYTE,
	                         5 * EACH_BYTE, 6 * EACH_BYTE, 7 * EACH_BYTE);
}

/* The places of the bits that are set, a byte for each. */
static WIDE __m512i list_places(uint64_t bits)
{
	return _mm512_maskz_compress_epi8(
		bits, _mm512_add_epi8(_mm512_slli_epi64(lane_of_byte(), 3), byte_in_lane()));
}

/* The signed number between two places of the block, which fill each lane of `first` and `last`. */
static WIDE __m512i read_numbers(__m512i block, __m512i first, __m512i last)
{
	const __m512i low_seven = _mm512_set1_epi8(0x7f);
	__m512i places = _mm512_add_epi8(first, byte_in_lane());
	__m512i bytes = _mm512_permutexvar_epi8(_mm512_min_epu8(places, last), block);

	/* The last byte now repeats to the end of its lane. Those copies become its sign. */
	__mmask64 beyond = _mm512_cmpgt_epu8_mask(places, last);
	__mmask64 negative = _mm512_mask_test_epi8_mask(beyond, bytes, _mm512_set1_epi8(0x40));
	bytes = _mm512_and_si512(_mm512_mask_mov_epi8(bytes, beyond, _mm512_movm_epi8(negative)),
	                         low_seven);

	/* Seven bits are joined to 14, to 28, and to 56 at the top of the lane. */
	__m512i pairs = _mm512_maddubs_epi16(_mm512_set1_epi16(1 - (1 << 15)), bytes);
	__m512i halves = _mm512_madd_epi16(pairs, _mm512_set1_epi32(1 + (1 << 30)));
	__m512i high = _mm512_slli_epi64(_mm512_srli_epi64(halves, 32), 36);
	__m512i low = _mm512_srli_epi64(_mm512_slli_epi64(halves, 32), 24);
	return _mm512_srai_epi64(_mm512_or_si512(high, low), 8);
}

/* Adds to each lane all those before it. */
static WIDE __m512i add_up(__m512i lanes)
{
	const __m512i zero = _mm512_setzero_si512();

	lanes = _mm512_add_epi64(lanes, _mm512_alignr_epi64(lanes, zero, LANES - 1));
	lanes = _mm512_add_epi64(lanes, _mm512_alignr_epi64(lanes, zero, LANES - 2));
	return _mm512_add_epi64(lanes, _mm512_alignr_epi64(lanes, zero, LANES - 4));
}

/* The ends of the numbers before the first of over 8 bytes. */
static WIDE uint64_t short_ends(uint64_t goes_on)
{
	uint64_t eight = goes_on & goes_on >> 1;

	eight &= eight >> 2;
	eight &= eight >> 4;
	return ~goes_on & (eight ^ (eight - 1));
}

WIDE size_t bulk_wide_methods(const struct decoder *decoder, struct bulk *bulk, uint64_t *methods,
                              size_t count)
{
	const __m512i mask = _mm512_set1_epi64((long long)decoder->dialect.address_mask);
	__m512i before = _mm512_set1_epi64((long long)bulk->method);
	const uint8_t *at = bulk->at, *end = bulk->end;
	size_t done = 0;

	while (done < count && end - at >= BLOCK_BYTES) {
		__m512i block = _mm512_loadu_si512(at), which = lane_of_byte();
		uint64_t ends = short_ends(_mm512_movepi8_mask(block));

		if (count - done < BLOCK_BYTES)
			ends = _pdep_u64(((uint64_t)1 << (count - done)) - 1, ends);
		if (!ends)
			break;

		__m512i firsts = list_places(ends << 1 | 1), lasts = list_places(ends);
		unsigned found = (unsigned)__builtin_popcountll(ends);
		for (unsigned i = 0; i < found; i += LANES) {
			__mmask8 used = (__mmask8)_bzhi_u32(0xff, found - i);
			__m512i steps = read_numbers(block, _mm512_permutexvar_epi8(which, firsts),
			                             _mm512_permutexvar_epi8(which, lasts));
			__m512i sums = _mm512_add_epi64(
				before, add_up(_mm512_maskz_mov_epi64(used, steps)));

			_mm512_mask_storeu_epi64(methods + done + i, used,
			                         _mm512_and_si512(sums, mask));
			before = _mm512_permutexvar_epi64(_mm512_set1_epi64(LANES - 1), sums);
			which = _mm512_add_epi8(which, _mm512_set1_epi8(LANES));
		}
		done += found;
		at += BLOCK_BYTES - __builtin_clzll(ends);
	}
	bulk->at = at;
	bulk->method = (uint64_t)_mm_cvtsi128_si64(_mm512_castsi512_si128(before));
	return done;
}

#endif

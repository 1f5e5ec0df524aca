/*
 * Decodes runs of calls eight at a time, with AVX2. Each call has a lane of 32 bits, so this takes
 * only short calls: those with a time of up to three bytes and a method of up to four.
 */
#include "wire/decode_simd.h"

#ifdef __x86_64__

#include <immintrin.h>

#include "base/compiler.h"

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

#define LANES 8
#define LANE_BYTES 4
#define EVERY_THIRD 044444444 /* picks the last number of each of eight calls */

/* Times have up to 21 bits, and each lane adds up its own. */
#define MAX_CAPACITY ((size_t)LANES << (32 - 21))

/* A group of calls is loaded before the group in front of it is decoded. */
#define TWO_GROUPS_ROOM (BLOCK_BYTES + BLOCK_ROOM)

/* Eight calls, not checked yet. */
struct call_group {
	__m256i low, high; /* the first and the second four bytes of each call */
	size_t size;       /* in bytes */
};

static AVX2 ALWAYS_INLINE __m256i each_lane(int value)
{
	return _mm256_set1_epi32(value);
}

/* A bit for the byte after each of the block's first eight calls. */
static AVX2 ALWAYS_INLINE uint64_t find_boundaries(const uint8_t *block)
{
	uint64_t low = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const void *)block));
	uint64_t high = (uint32_t)_mm256_movemask_epi8(
		_mm256_loadu_si256((const void *)(block + sizeof(__m256i))));

	return _pdep_u64(EVERY_THIRD, ~(low | high << 32)) << 1;
}

/* A missing boundary counts as the end of the block. Such a group has a call that is too long. */
static AVX2 ALWAYS_INLINE struct call_group load_calls(const uint8_t *block)
{
	uint64_t boundaries = find_boundaries(block);
	long long words[LANES];
	size_t size = 0;

#pragma GCC unroll 8
	for (size_t i = 0; i < LANES; i++) {
		words[i] = (long long)leb128_word(block + size);
		size = _tzcnt_u64(boundaries);
		boundaries = _blsr_u64(boundaries);
	}

	__m256 a = _mm256_castsi256_ps(_mm256_setr_epi64x(words[0], words[1], words[4], words[5]));
	__m256 b = _mm256_castsi256_ps(_mm256_setr_epi64x(words[2], words[3], words[6], words[7]));
	return (struct call_group){
		_mm256_castps_si256(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0))),
		_mm256_castps_si256(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1))), size};
}

/* The kind for the tag that begins each lane, or 0 if it is not a call. */
static AVX2 ALWAYS_INLINE __m256i read_kinds(__m256i bytes)
{
	__m256i tags = _mm256_and_si256(bytes, each_lane(0xff)), found = _mm256_setzero_si256();

#pragma GCC unroll 3
	for (int kind = MLPD_ENTER; kind <= MLPD_UNWIND; kind++)
		found = _mm256_or_si256(
			found,
			_mm256_and_si256(_mm256_cmpeq_epi32(tags, each_lane(kinds[kind].tag)),
		                         each_lane(kind)));
	return found;
}

/* How many bytes of the number that begins each lane have the continuation bit: 0 to 4. */
static AVX2 ALWAYS_INLINE __m256i count_continued(__m256i bytes)
{
	/* The carry clears exactly those bytes. */
	__m256i sums =
		_mm256_add_epi32(_mm256_or_si256(bytes, each_lane(0x7f7f7f7f)), each_lane(1));
	__m256i cleared = _mm256_cmpeq_epi8(sums, _mm256_setzero_si256());

	return _mm256_madd_epi16(_mm256_maddubs_epi16(_mm256_set1_epi8(1), cleared),
	                         _mm256_set1_epi16(-1));
}

/* The value of the number that begins each lane. */
static AVX2 ALWAYS_INLINE __m256i read_numbers(__m256i bytes, __m256i continued, bool is_signed)
{
	/* Seven bits are joined to 14, and to 28. The factors are 1 and 2^7, 1 and 2^14. */
	__m256i pairs = _mm256_maddubs_epi16(_mm256_set1_epi16(1 - (1 << 15)),
	                                     _mm256_and_si256(bytes, each_lane(0x7f7f7f7f)));
	__m256i bits = _mm256_madd_epi16(pairs, each_lane(1 + (1 << 30)));

	/* Shifting up and down again drops the bytes that follow the number. */
	__m256i unused =
		_mm256_sub_epi32(each_lane(32 - 7), _mm256_mullo_epi16(continued, each_lane(7)));
	bits = _mm256_sllv_epi32(bits, unused);
	return is_signed ? _mm256_srav_epi32(bits, unused) : _mm256_srlv_epi32(bits, unused);
}

/* The four bytes after each call's tag and time. */
static AVX2 ALWAYS_INLINE __m256i skip_to_methods(struct call_group calls, __m256i time_continued)
{
	__m256i bits = _mm256_slli_epi32(time_continued, 3);

	return _mm256_or_si256(
		_mm256_srlv_epi32(calls.low, _mm256_add_epi32(each_lane(16), bits)),
		_mm256_sllv_epi32(calls.high, _mm256_sub_epi32(each_lane(16), bits)));
}

/* Eight numbers of 28 bits cannot overflow a lane. */
static AVX2 ALWAYS_INLINE __m256i prefix_sums(__m256i lanes)
{
	lanes = _mm256_add_epi32(lanes, _mm256_slli_si256(lanes, LANE_BYTES));
	lanes = _mm256_add_epi32(lanes, _mm256_slli_si256(lanes, 2 * LANE_BYTES));

	/* Those shifts stay within each half, so add the lower half's sum to the upper half. */
	__m256i sums = _mm256_shuffle_epi32(lanes, _MM_SHUFFLE(3, 3, 3, 3));
	return _mm256_add_epi32(
		lanes, _mm256_set_m128i(_mm256_castsi256_si128(sums), _mm_setzero_si128()));
}

_Static_assert(sizeof(struct mlpd_step) == 16 && offsetof(struct mlpd_step, elapsed_ns) == 8 &&
                       offsetof(struct mlpd_step, kind) == 12,
               "a step is stored as four lanes");

/* Writes steps 0, 1, 4 and 5, each from 64 bits of `methods` and 64 bits of `rest`. */
static AVX2 ALWAYS_INLINE void store_steps(struct mlpd_step *steps, __m256i methods, __m256i rest)
{
	_mm256_storeu2_m128i((void *)&steps[4], (void *)&steps[0],
	                     _mm256_unpacklo_epi64(methods, rest));
	_mm256_storeu2_m128i((void *)&steps[5], (void *)&steps[1],
	                     _mm256_unpackhi_epi64(methods, rest));
}

AVX2 size_t avx2_steps(const struct decoder *decoder, struct cursor *cursor,
                       struct mlpd_step *steps, size_t capacity)
{
	const __m256i zero = _mm256_setzero_si256();
	const __m256i mask = _mm256_set1_epi64x((long long)decoder->dialect.address_mask);
	__m256i method = _mm256_set1_epi64x((long long)cursor->method), all_ns = zero;
	const uint8_t *at = cursor->at, *end = cursor->end;
	size_t done = 0;

	if (end - at < TWO_GROUPS_ROOM)
		return 0;

	/* Loading and decoding are long chains of dependent instructions, so overlap the two. */
	struct call_group next = load_calls(at);
	while (MIN(capacity, MAX_CAPACITY) - done >= LANES && end - at >= TWO_GROUPS_ROOM) {
		struct call_group calls = next;

		next = load_calls(at + calls.size);

		__m256i kind = read_kinds(calls.low);
		__m256i times = _mm256_srli_epi32(calls.low, 8);
		__m256i time_continued = count_continued(times);
		__m256i deltas = skip_to_methods(calls, time_continued);
		__m256i delta_continued = count_continued(deltas);
		__m256i too_long = _mm256_or_si256(
			_mm256_cmpeq_epi32(time_continued, each_lane(LANE_BYTES - 1)),
			_mm256_cmpeq_epi32(delta_continued, each_lane(LANE_BYTES)));

		if (_mm256_movemask_epi8(_mm256_or_si256(too_long, _mm256_cmpeq_epi32(kind, zero))))
			break;

		__m256i elapsed_ns = read_numbers(times, time_continued, false);
		__m256i sums = prefix_sums(read_numbers(deltas, delta_continued, true));
		__m256i signs = _mm256_srai_epi32(sums, 31);
		__m256i first = _mm256_add_epi64(method, _mm256_unpacklo_epi32(sums, signs));
		__m256i second = _mm256_add_epi64(method, _mm256_unpackhi_epi32(sums, signs));

		store_steps(steps + done, _mm256_and_si256(first, mask),
		            _mm256_unpacklo_epi32(elapsed_ns, kind));
		store_steps(steps + done + 2, _mm256_and_si256(second, mask),
		            _mm256_unpackhi_epi32(elapsed_ns, kind));
		method = _mm256_permute4x64_epi64(second, _MM_SHUFFLE(3, 3, 3, 3));
		all_ns = _mm256_add_epi32(all_ns, elapsed_ns);
		at += calls.size;
		done += LANES;
	}

	uint32_t lane_ns[LANES];
	memcpy(lane_ns, &all_ns, sizeof(lane_ns));
	for (size_t i = 0; i < LANES; i++)
		cursor->time_ns += lane_ns[i];
	cursor->at = at;
	cursor->method = (uint64_t)_mm256_extract_epi64(method, 0);
	return done;
}

#endif

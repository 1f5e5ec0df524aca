/* Maps data versions to features. No other file compares version numbers. */
#include "wire/dialect.h"

#include <string.h>

#include "base/error.h"

#define LAST MLPD_MAX_DATA_VERSION

static const struct {
	uint8_t first, last;
} versions_with[FEATURE_COUNT] = {
	[ALWAYS] = {2, LAST},
	[HAS_ROOTS] = {3, LAST},
	[HAS_SAMPLES] = {4, LAST},
	[HAS_BINARIES] = {4, 15},
	[HAS_COUNTERS] = {5, LAST},
	[HAS_HELPERS] = {8, LAST},
	[HAS_COVERAGE] = {10, 15},
	[HAS_LIFETIMES] = {11, LAST},
	[HAS_CLASS_UNLOADS] = {11, 13},
	[HAS_FINALIZERS] = {13, LAST},
	[HAS_SYNC_POINTS] = {13, LAST},
	[HAS_VTABLES] = {15, LAST},
	[HAS_ROOT_RANGES] = {15, LAST},
	[HAS_AOT_ID] = {16, LAST},
	[HAS_ALL_TIMES] = {13, LAST},
	[HAS_ZERO_FLAGS] = {2, 12},
	[HAS_SAMPLE_KIND] = {4, 13},
	[HAS_SAMPLE_FRAMES] = {6, LAST},
	[HAS_SAMPLE_THREAD] = {11, LAST},
	[HAS_FRAME_OFFSETS] = {6, 12},
	[HAS_HANDLE_STACKS] = {11, LAST},
	[HAS_MONITOR_BYTE] = {14, LAST},
	[HAS_CLAUSE_OBJECT] = {14, LAST},
	[HAS_ASSEMBLY_IMAGE] = {14, LAST},
	[HAS_MVID] = {16, LAST},
	[HAS_GENERATION] = {16, LAST},
	[HAS_METHOD_BACKTRACES] = {13, LAST},
	[HAS_SHIFTED_HELPERS] = {14, LAST},
	[HAS_ROOT_FLAGS] = {3, 14}, /* but not 13 */
	[HAS_ROOT_BITS] = {14, 14},
	[HAS_COUNTER_UNITS] = {5, LAST}, /* but not 13 and 14 */
	[HAS_BINARY_BASE] = {14, 15},
	[HAS_WIDE_RESIZE] = {16, LAST},
	[HAS_SCALED_STAMPS] = {4, 4},
	[HAS_PERFORMANCE_COUNTERS] = {7, LAST},
	[HAS_EXCEPTION_HELPERS] = {9, LAST},
	[HAS_MARK_PHASES] = {2, 13},
	[HAS_LOCK_PHASES] = {13, LAST},
	[HAS_ROOTS_IN_SNAPSHOT] = {14, LAST},
	[HAS_MOVED_ROOTS] = {15, LAST},
	[HAS_EMPTY_SNAPSHOTS] = {14, 14},
	[HAS_SAFE_UNLOADS] = {11, 15},
	[HAS_CALLS_BY_DEFAULT] = {2, 13},
	[HAS_NODEFAULTS] = {16, LAST},
};

_Static_assert(FEATURE_COUNT <= 64, "the features must fit a 64-bit mask");
#define BIT(feature) ((uint64_t)1 << (feature))

static uint64_t features_of(uint32_t version)
{
	uint64_t features = 0;

	for (int feature = 0; feature < FEATURE_COUNT; feature++)
		if (versions_with[feature].first <= version &&
		    version <= versions_with[feature].last)
			features |= BIT(feature);
	/* Mono truncated these fields to one byte in versions 13 and 14. */
	if (version == 13)
		features &= ~BIT(HAS_ROOT_FLAGS);
	if (version == 13 || version == 14)
		features &= ~BIT(HAS_COUNTER_UNITS);
	return features;
}

bool dialect_set_variant(struct dialect *dialect, uint32_t variant)
{
	const uint64_t late14 = BIT(HAS_SHIFTED_HELPERS) | BIT(HAS_ROOT_FLAGS) | BIT(HAS_ROOT_BITS);

	if (variant == MLPD_VARIANT_NONE)
		return true;
	if (variant != dialect->other_variant)
		return false;
	if (variant == MLPD_VARIANT_EARLY14)
		dialect->features =
			(features_of(14) & ~late14) | BIT(HAS_SAMPLE_KIND) | BIT(HAS_MARK_PHASES);
	else
		dialect->features = features_of(14) | BIT(HAS_COUNTER_UNITS);
	return true;
}

static int check_version(uint32_t version, struct mlpd_error *error)
{
	if (version >= MLPD_MIN_DATA_VERSION && version <= LAST)
		return 0;
	return error_set(error, MLPD_ERROR_VERSION, 0,
	                 "data version %u is %s than the known versions, %d to %d", version,
	                 version > LAST ? "newer" : "older", MLPD_MIN_DATA_VERSION, LAST);
}

int dialect_init(struct dialect *dialect, const struct mlpd_header *header,
                 struct mlpd_error *error)
{
	uint32_t version = header->data_version;

	if (check_version(version, error) < 0)
		return -1;
	if (header->pointer_size != 4 && header->pointer_size != 8)
		return error_set(error, MLPD_ERROR_INVALID, 0, "the pointer size is %u, not 4 or 8",
		                 header->pointer_size);
	*dialect = (struct dialect){
		.features = features_of(version),
		.address_mask = header->pointer_size == 4 ? UINT32_MAX : UINT64_MAX,
		.data_version = version,
	};
	if (version == 14 || version == 15)
		dialect->other_variant =
			version == 14 ? MLPD_VARIANT_EARLY14 : MLPD_VARIANT_FALSE15;
	if (!dialect_set_variant(dialect, header->variant))
		return error_set(error, MLPD_ERROR_INVALID, 0,
		                 "data version %u has no such variant", version);
	return 0;
}

bool dialect_header_has_strings(const struct mlpd_header *header)
{
	return header->major >= 1;
}

bool dialect_header_has_start_ns(const struct mlpd_header *header)
{
	return header->major >= 3;
}

int mlpd_header_init(struct mlpd_header *header, uint32_t data_version, struct mlpd_error *error)
{
	static const struct {
		uint8_t from, major, minor;
	} profilers[] = {{16, 3, 0}, {14, 2, 0}, {13, 1, 1}, {4, 0, 4}, {2, 0, 2}};
	size_t i = 0;

	if (check_version(data_version, error) < 0)
		return -1;
	while (data_version < profilers[i].from)
		i++;
	*header = (struct mlpd_header){
		.data_version = data_version,
		.major = profilers[i].major,
		.minor = profilers[i].minor,
		.pointer_size = 8,
		.args = "",
		.arch = "",
		.os = "",
	};
	return 0;
}

bool dialect_header_is_from(const struct mlpd_header *header, const char *os)
{
	return strcmp(header->os ? header->os : "", os) == 0;
}

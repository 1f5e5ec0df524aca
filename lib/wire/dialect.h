/* What a trace's header says about its layout, as named features. */
#ifndef WIRE_DIALECT_H
#define WIRE_DIALECT_H

#include <stdbool.h>

#include "mlpd.h"

enum feature {
	ALWAYS,
	/* Kinds of event. */
	HAS_ROOTS,
	HAS_SAMPLES,
	HAS_BINARIES,
	HAS_COUNTERS,
	HAS_HELPERS,
	HAS_COVERAGE,
	HAS_LIFETIMES, /* of threads, domains, contexts, assemblies and images */
	HAS_CLASS_UNLOADS,
	HAS_FINALIZERS,
	HAS_SYNC_POINTS,
	HAS_VTABLES,
	HAS_ROOT_RANGES, /* and roots have an address in place of a kind */
	HAS_AOT_ID,
	/* Fields. */
	HAS_ALL_TIMES, /* else some events have no time, and samples and counters have stamps */
	HAS_ZERO_FLAGS,
	HAS_SAMPLE_KIND,
	HAS_SAMPLE_FRAMES,
	HAS_SAMPLE_THREAD,
	HAS_FRAME_OFFSETS,
	HAS_HANDLE_STACKS,
	HAS_MONITOR_BYTE,
	HAS_CLAUSE_OBJECT,
	HAS_ASSEMBLY_IMAGE,
	HAS_MVID,
	HAS_GENERATION,
	/* Ways to code a field. */
	HAS_METHOD_BACKTRACES, /* else frames are coded as pointers */
	HAS_SHIFTED_HELPERS,
	HAS_ROOT_FLAGS,
	HAS_ROOT_BITS,
	HAS_COUNTER_UNITS,
	HAS_BINARY_BASE,
	HAS_WIDE_RESIZE,
	/* Values and meaning. */
	HAS_SCALED_STAMPS, /* in some files */
	HAS_PERFORMANCE_COUNTERS,
	HAS_EXCEPTION_HELPERS,
	HAS_MARK_PHASES,
	HAS_LOCK_PHASES,
	HAS_ROOTS_IN_SNAPSHOT, /* else roots come before their snapshot */
	HAS_MOVED_ROOTS,       /* else roots have addresses from before the collection */
	HAS_EMPTY_SNAPSHOTS,   /* which only mark a collection */
	HAS_SAFE_UNLOADS,      /* else Mono's own reader loses its place at an image unload */
	HAS_CALLS_BY_DEFAULT,
	HAS_NODEFAULTS, /* the option that turns exceptions and counters off */
	FEATURE_COUNT
};

struct dialect {
	uint64_t features;
	uint64_t address_mask;
	uint32_t data_version;
	uint32_t other_variant; /* the second layout that this version number can stand for */
};

/* Fails for a version, variant or pointer size that no Mono wrote. */
int dialect_init(struct dialect *dialect, const struct mlpd_header *header,
                 struct mlpd_error *error);

/* Changes to the layout that a buffer reveals. False if the version has no such variant. */
bool dialect_set_variant(struct dialect *dialect, uint32_t variant);

static inline bool dialect_has(const struct dialect *dialect, enum feature feature)
{
	return dialect->features >> feature & 1;
}

/* The file header's own layout depends on the profiler's major version. */
bool dialect_header_has_strings(const struct mlpd_header *header);
bool dialect_header_has_start_ns(const struct mlpd_header *header);

/* Whether the header names the system `os`, in Mono's spelling. "" matches a header with none. */
bool dialect_header_is_from(const struct mlpd_header *header, const char *os);

#endif

/*
 * Parses the agent's options. A trace's header repeats the options, so readers use this parser to
 * learn what was recorded.
 */
#ifndef RUNTIME_SETTINGS_H
#define RUNTIME_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

#define SETTINGS_PREFIX "mlpd:"
#define SETTINGS_MAX_FRAMES 8192
#define SETTINGS_MAX_HZ 20000
#define SETTINGS_USUAL_OUTPUT "output.mlpd"

/* Precompiled code raises no call events, so mlpd-record adds this option of Mono's. */
#define SETTINGS_NO_AOT " -O=-aot"

/*
 * The last data version that has coverage records. The agent writes this version when it records
 * coverage.
 */
#define SETTINGS_COVERAGE_VERSION 15

/* The names of the assemblies go between these two. */
#define NO_SYMBOLS_START "no source lines for "
#define TO_GET_SYMBOLS \
	"compile with -debug or -debug:portable, and keep the .mdb or .pdb file beside the assembly"

enum recorded {
	RECORD_EXCEPTIONS = 1 << 0, /* throws, and the clauses that they run */
	RECORD_MONITORS = 1 << 1,
	RECORD_PHASES = 1 << 2,
	RECORD_ALLOCS = 1 << 3,
	RECORD_MOVES = 1 << 4,
	RECORD_ROOTS = 1 << 5,
	RECORD_HANDLES = 1 << 6,
	RECORD_FINALIZERS = 1 << 7,
	RECORD_COUNTERS = 1 << 8,
	RECORD_HELPERS = 1 << 9,
	RECORD_CALLS = 1 << 10,
	RECORD_COVERAGE = 1 << 11,
	RECORD_NATIVE = 1 << 12,
	RECORD_ALL_CLAUSES = 1 << 13 /* also each finally block that is reached without a throw */
};

enum sampler {
	SAMPLER_NONE,
	SAMPLER_CPU,  /* each thread by its own CPU time */
	SAMPLER_WALL, /* every thread, running or not */
	SAMPLER_EVENT /* each thread by a hardware counter */
};

enum snapshot_schedule {
	SNAPSHOTS_NONE,
	SNAPSHOTS_ON_DEMAND,
	SNAPSHOTS_BY_COUNT, /* after every so many major collections */
	SNAPSHOTS_BY_TIME
};

struct settings {
	uint32_t recorded; /* enum recorded */
	enum sampler sampler;
	uint32_t sample_kind; /* enum mlpd_sample_kind */
	uint64_t hz;
	uint64_t wait_hz;                 /* the rate at which waiting threads are sampled, or 0 */
	uint64_t alloc_mean, native_mean; /* bytes between sampled allocations; 0 records all */
	uint64_t max_frames, call_depth;
	VEC(const char *) call_globs;
	const char *callspec;
	enum snapshot_schedule snapshots;
	uint64_t snapshot_every; /* collections or milliseconds */
	bool snapshot_at_exit;
	const char *output, *control;
	bool zip, paused, timers, offsets, check, help;
	bool lines, no_inline;
	int64_t shared; /* the id of mlpd-record's ring, or -1 */
	char *text;     /* the storage that the strings point into */
};

/* Called for each option that is ignored, with the reason. */
typedef void settings_complaint(const char *option, const char *why);

/* Parses the text after "mlpd:". `warn` may be NULL. False when memory runs out. */
bool settings_parse(struct settings *settings, const char *args, settings_complaint *warn);

/*
 * Unquotes the option at *rest in place, returns the option, and steps past its comma; NULL at the
 * end. Quotes and backslashes protect commas, as in callspec="M:A:B,N:C".
 */
char *settings_next_option(char **rest);

/* Parses a size such as "4096", "512k" or "10MiB", in powers of 1024. False for any other text. */
bool settings_read_size(const char *text, uint64_t *bytes);

/* The names of the hardware counters that can drive sampling, followed by NULL. */
extern const char *const settings_events[];

/* An enum mlpd_sample_kind from "cycles", "cache-misses" and the like, or 0. */
uint32_t settings_find_event(const char *name);

/* The `config` value by which perf_event_open selects the counter of this kind. */
uint64_t settings_perf_config(uint32_t sample_kind);

void settings_free(struct settings *settings);

#endif

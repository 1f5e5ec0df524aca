/*
 * The options of our agent. A trace's header repeats them, which tells readers what was recorded.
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

/* Precompiled code raises no events of calls, so mlpd-record adds this option of Mono's. */
#define SETTINGS_NO_AOT " -O=-aot"

/* The last data version that has records for coverage, and so the one written with that option. */
#define SETTINGS_COVERAGE_VERSION 15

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

enum snapshots {
	SNAPSHOTS_NONE,
	SNAPSHOTS_ON_DEMAND,
	SNAPSHOTS_BY_COUNT, /* of major collections */
	SNAPSHOTS_BY_TIME
};

struct settings {
	uint32_t recorded; /* enum recorded */
	enum sampler sampler;
	uint32_t sample_kind; /* enum mlpd_sample_kind */
	uint64_t hz;
	uint64_t alloc_mean, native_mean; /* bytes between sampled allocations; 0 records all */
	uint64_t max_frames, call_depth;
	VEC(const char *) call_globs;
	const char *callspec;
	enum snapshots snapshots;
	uint64_t snapshot_every; /* collections or milliseconds */
	bool snapshot_at_exit;
	const char *output, *control;
	bool zip, paused, timers, offsets, check, help;
	int64_t shared; /* mlpd-record's ring, or -1 */
	char *text;     /* that the strings point into */
};

/* Is told of each option that is left out, and why. */
typedef void settings_complaint(const char *option, const char *why);

/* Takes what follows "mlpd:". `complain` may be NULL. False when memory runs out. */
bool settings_parse(struct settings *settings, const char *args, settings_complaint *complain);

/*
 * Unquotes the option at *rest in place, returns it, and steps past its comma; NULL at the end.
 * Quotes and backslashes hide commas, as in callspec="M:A:B,N:C".
 */
char *settings_next_option(char **rest);

/* "4096", "512k" or "10MiB", in powers of 1024. False if it is none of these. */
bool settings_read_size(const char *text, uint64_t *bytes);

/* The hardware counters that can be sampled by. Ends with NULL. */
extern const char *const settings_events[];

/* An enum mlpd_sample_kind from "cycles", "cache-misses" and the like, or 0. */
uint32_t settings_find_event(const char *name);

/* What perf_event_open calls the counter of that kind. */
uint64_t settings_perf_config(uint32_t sample_kind);

void settings_free(struct settings *settings);

#endif

/* Events as slices, instants and counters on tracks, in the order that viewers need them. */
#ifndef TIMELINE_TIMELINE_H
#define TIMELINE_TIMELINE_H

#include <stdbool.h>

#include "base/map.h"
#include "trace/missing_data.h"

/* The powers of ten from 1 ns to 10 s. */
#define TIMELINE_DECADES 11

enum timeline_kind {
	TIMELINE_PROCESS, /* names the process that the next items belong to */
	TIMELINE_TRACK,   /* names the track of the next items; its number is its place */
	TIMELINE_BEGIN,
	TIMELINE_END,
	TIMELINE_INSTANT,
	TIMELINE_COUNTER /* has no track */
};

/*
 * The items of a track come together and in time order. Its slices nest, are all closed and are
 * never empty.
 */
struct timeline_item {
	enum timeline_kind kind;
	uint32_t process; /* its pid, if it has one that no process before it had */
	uint32_t track;   /* from 1, over all processes */
	uint64_t time_ns; /* from time zero, or from whole milliseconds before it */
	const char *name, *category;
	double value;             /* of a counter */
	const char *const *stack; /* of an instant, root first */
	size_t depth;
};

struct timeline_sink {
	/* The item is valid during the call. Returning -1 ends the work. */
	int (*take)(struct timeline_sink *sink, const struct timeline_item *item,
	            struct mlpd_error *error);
};

struct timeline_options {
	bool idle, wrappers, short_names, all_counters;
	uint64_t min_duration_ns; /* of calls and sampled frames */
};

/* What the user may need to be told, over all feeds. */
struct timeline_remarks {
	uint64_t kinds; /* of event */
	uint64_t samples, idle_samples, threadless_samples;
	uint64_t short_slices;                  /* left out */
	uint64_t slices;                        /* of calls and sampled frames */
	uint64_t slices_from[TIMELINE_DECADES]; /* those that last 10^i ns or more */
	bool mixed_threads; /* calls of thread 0, as Mono 4.6 writes those of all threads */
	struct missing_data missing;
};

/* Set the first two fields and clear the rest. */
struct timeline {
	struct timeline_options options;
	struct timeline_sink *sink;
	struct map processes; /* the numbers of those that have had something to show */
	uint32_t spare;       /* the latest number that was made up for one */
	uint32_t tracks;
	struct timeline_remarks remarks;
};

/* Reads the feed twice. What does not fit a few megabytes waits in an unlinked file in TMPDIR. */
int timeline_add(struct timeline *timeline, struct event_source *source, struct mlpd_error *error);

void timeline_free(struct timeline *timeline);

#endif

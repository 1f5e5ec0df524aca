/* Turns events into slices, instants and counters on tracks, in the order that viewers need. */
#ifndef TIMELINE_TIMELINE_H
#define TIMELINE_TIMELINE_H

#include <stdbool.h>

#include "base/map.h"
#include "trace/frame.h"
#include "trace/missing_data.h"

/* The powers of ten from 1 ns to 10 s. */
#define TIMELINE_DECADES 11

enum timeline_kind {
	TIMELINE_PROCESS, /* names the process that the next items belong to */
	TIMELINE_TRACK,   /* names the track of the next items; tracks are shown by number */
	TIMELINE_BEGIN,
	TIMELINE_END,
	TIMELINE_INSTANT,
	TIMELINE_COUNTER /* has no track */
};

/* A track's items come together, in time order. Slices nest, always end and are never empty. */
struct timeline_item {
	enum timeline_kind kind;
	uint32_t process; /* the real pid, unless it is missing or an earlier process had it */
	uint32_t track;   /* from 1, over all processes */
	uint64_t time_ns; /* from time zero, or from whole milliseconds before it */
	const char *name, *category;
	double value;             /* of a counter */
	const char *const *stack; /* of an instant, root first */
	size_t depth;
};

/* Receives each item, which is valid during the call. Returning -1 makes timeline_add fail. */
typedef int timeline_sink(void *context, const struct timeline_item *item,
                          struct mlpd_error *error);

struct timeline_options {
	struct frame_options frames;
	bool idle, all_counters;
	uint64_t min_duration_ns; /* of calls and sampled frames */
};

/* What the user may need to be told, over all sources. */
struct timeline_remarks {
	uint64_t kinds; /* the kinds of event that occur */
	uint64_t samples, idle_samples, threadless_samples;
	uint64_t short_slices;                  /* left out for being under min_duration_ns */
	uint64_t slices;                        /* of calls and sampled frames */
	uint64_t slices_from[TIMELINE_DECADES]; /* the slices that last 10^i ns or more */
	bool mixed_threads; /* calls of thread 0, as Mono 4.6 writes those of all threads */
	struct missing_data missing;
};

/* Set the first three fields and clear the rest. */
struct timeline {
	struct timeline_options options;
	timeline_sink *sink;
	void *sink_context;
	struct map processes; /* the set of process numbers emitted so far */
	uint32_t spare;       /* the latest process number that was made up */
	uint32_t tracks;
	struct timeline_remarks remarks;
};

/* Reads the source twice. Records beyond a few megabytes go to an unlinked file in TMPDIR. */
int timeline_add(struct timeline *timeline, struct event_source *source, struct mlpd_error *error);

void timeline_free(struct timeline *timeline);

#endif

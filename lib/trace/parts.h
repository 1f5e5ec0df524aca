/*
 * Joins the parts of a rotated recording into the one process that they are. A part that follows
 * its whole predecessor loses its header and the context that it repeats. No client sees the
 * annotations that mark a part, so a filtered or converted part is a trace like any other.
 */
#ifndef TRACE_PARTS_H
#define TRACE_PARTS_H

#include <stdbool.h>

#include "base/arena.h"
#include "trace/event_source.h"

struct part_id {
	uint32_t pid;
	uint64_t start_ms, start_ns;
	uint64_t number; /* 0 if the trace is no part */
};

bool part_same_recording(const struct part_id *a, const struct part_id *b);

/* Reads the start of a trace. Any failure gives a number of 0. */
struct part_id part_identify(struct mlpd_reader *reader);

enum parts_stage {
	PARTS_EVENTS,
	PARTS_FIRST,   /* before the first event of a trace */
	PARTS_HOLDING, /* likewise, and the header waits, as the trace may be the next part */
	PARTS_CONTEXT, /* in the context of a part that begins a process */
	PARTS_SKIPPING /* in the context of a part that continues one */
};

struct parts_source {
	struct event_source source;
	struct event_source *upstream;
	enum parts_stage stage;
	struct part_id latest;
	bool is_continued; /* the latest part has had its end mark */
	bool has_parts;
	uint64_t breaks, first_break; /* how many parts do not continue the one before, and the
	                                 first one's number */
	const struct mlpd_event *next, *end; /* the rest of the upstream's batch */
	struct mlpd_header header;           /* the one that waits */
	struct arena header_text;
	struct mlpd_event held[2]; /* the header's event, and the latest buffer after it */
	size_t held_count, given_count;
};

void parts_source_open(struct parts_source *parts, struct event_source *upstream);
void parts_source_free(struct parts_source *parts);

#endif

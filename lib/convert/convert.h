/* An event source that converts another to a chosen data version. mlpd-cat(1) has the rules. */
#ifndef CONVERT_CONVERT_H
#define CONVERT_CONVERT_H

#include <stdbool.h>

#include "trace/event_source.h"
#include "wire/kinds.h"

/* What a conversion can lose, apart from all events of a kind. */
enum loss {
	LOSS_ARGS,
	LOSS_MARK_PHASE,
	LOSS_LOCK_PHASE,
	LOSS_EMPTY_SNAPSHOT,
	LOSS_EXCEPTION_HELPER,
	LOSS_PERFORMANCE_COUNTER,
	LOSS_PERFORMANCE_READING,
	LOSS_OUT_OF_RANGE,
	LOSS_TIME,
	LOSS_SAMPLE_KIND,
	LOSS_SAMPLE_THREAD,
	LOSS_SAMPLE_FRAMES,
	LOSS_FRAME_OFFSETS,
	LOSS_COUNTER_UNIT,
	LOSS_COUNTER_TIME,
	LOSS_HANDLE_STACK,
	LOSS_MONITOR_STACK,
	LOSS_CLAUSE_OBJECT,
	LOSS_ASSEMBLY_IMAGE,
	LOSS_MVID,
	LOSS_GENERATION,
	LOSS_ROOT_KIND,
	LOSS_ROOT_FLAGS,
	LOSS_ROOT_ADDRESS,
	LOSS_COUNT
};

/* The losses among the events returned since the last rewind. */
struct convert_report {
	uint64_t dropped[KIND_COUNT];
	uint64_t lost[LOSS_COUNT];
	uint64_t measured_hz; /* a sampling rate that was put in a header, or 0 */
	bool kept_variant;    /* a trace had the target version, but in its unreleased layout */
};

/* A loss in words: "the frames of" 12 "sample"s. */
struct loss_words {
	const char *part, *noun;
};

extern const struct loss_words loss_words[LOSS_COUNT];

/*
 * Reads `upstream` once and rewinds it. Returns the converted source, which counts its losses in
 * `report`, or NULL. `upstream` and `report` must outlive the source.
 */
struct event_source *convert_open(struct event_source *upstream, uint32_t data_version,
                                  struct convert_report *report, struct mlpd_error *error);

/* Accepts NULL. */
void convert_close(struct event_source *source);

#endif

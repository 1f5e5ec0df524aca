/*
 * What a trace that begins in the middle of a recording must repeat of the events before it:
 * definitions, the values of counters, and the calls that are open.
 */
#ifndef RECORD_CONTEXT_H
#define RECORD_CONTEXT_H

#include "filter/counters.h"
#include "record/buffer_reader.h"
#include "record/cut_guard.h"
#include "record/definitions.h"
#include "trace/callstack.h"

struct record_context {
	struct buffer_reader reader;
	uint64_t zero_ns; /* the time of the recording's first buffer */
	struct definitions definitions;
	struct counters counters; /* only their descriptions */
	struct counter_baseline readings;
	struct callstacks stacks;
	struct cut_guard guard;
};

/* Takes the arguments of a drain output's put_header. */
void record_context_open(struct record_context *context, const uint8_t *header, size_t length);

/* Call with each buffer as it arrives, or at least with the first. */
void record_context_find_zero(struct record_context *context, struct drain_buffer buffer);

/* Call with each buffer in turn. A failure shows in record_context_end_round. */
void record_context_add(struct record_context *context, struct drain_buffer buffer);

int record_context_end_round(struct record_context *context, struct drain_round round,
                             struct mlpd_error *error);

struct record_start {
	uint64_t from_ns; /* 0 for the start of the recording */
	uint64_t part;    /* the number of a rotated trace, or 0 */
	bool gzip;
};

/* Writes the beginning of a trace, which the buffers after the last one added can follow. */
int record_context_write(struct record_context *context, int fd, struct record_start start,
                         struct mlpd_error *error);

void record_context_free(struct record_context *context);

#endif

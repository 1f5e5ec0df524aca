/*
 * --rotate: a drain's output that begins a new file at each step. Each file is a part: the context
 * of the recording so far, and then the drain's buffers as they are.
 */
#ifndef RECORD_ROTATION_H
#define RECORD_ROTATION_H

#include "record/context.h"
#include "record/series.h"
#include "ring/fd_output.h"

enum part_state {
	PART_NOT_BEGUN, /* a part gets its file with its first buffer */
	PART_OPEN,
	PART_LOST /* its file could not be written, so its buffers only add to the context */
};

/* Must not move once it is open. */
struct rotation {
	struct drain_output output;
	struct record_series *series;
	struct extent step;
	struct record_context context;
	struct record_start start; /* of the current part */
	enum part_state state;
	struct fd_output file;
	uint64_t context_bytes; /* at the start of the file */
	uint64_t whole_bytes;   /* up to the last complete round; 0 before the first */
	uint64_t whole_ns;      /* the time of the last complete round that reached a file */
	bool is_failing;        /* a failure has been reported, and no write has worked since */
	bool has_lost;
};

void rotation_open(struct rotation *rotation, struct record_series *series, struct extent step);

/* Call after the last round. False if any events were lost, which has been reported. */
bool rotation_close(struct rotation *rotation);

#endif

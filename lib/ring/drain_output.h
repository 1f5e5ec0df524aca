/* Where a drain puts the trace: one file, a series of files, or memory. */
#ifndef RING_DRAIN_OUTPUT_H
#define RING_DRAIN_OUTPUT_H

#include "wire/kinds.h"

#define DRAIN_NEVER UINT64_MAX
#define DRAIN_MAX_TEXT 8000

/* A round is one visit of the drain to the ring's chunks. */
struct drain_round {
	uint64_t began_ns;
	bool is_complete; /* the output has every event that was committed at `began_ns` */
	bool is_paused;   /* the recording is stopped for now */
};

struct drain_buffer {
	const uint8_t *head; /* BUFFER_HEADER_BYTES */
	const uint8_t *payload;
	size_t length; /* of the payload */
};

/* Steps through the buffers in memory, starting from a zeroed `buffer`. False after the last. */
bool drain_buffer_next(struct drain_buffer *buffer, const uint8_t *bytes, size_t length);

struct drain_output {
	/* Comes first, and once. The bytes are a valid header, and outlast the output. */
	void (*put_header)(struct drain_output *output, const uint8_t *bytes, size_t length);
	void (*put_buffer)(struct drain_output *output, struct drain_buffer buffer);
	/* A failure ends the recording. */
	int (*end_round)(struct drain_output *output, struct drain_round round,
	                 struct mlpd_error *error);
	uint64_t due_ns; /* when the output needs a complete round, or DRAIN_NEVER */
};

/* Puts a payload under a new head, with the time, thread and bases of `buffer`. */
void drain_output_put_payload(struct drain_output *output, const struct dialect *dialect,
                              const struct mlpd_event *buffer, const void *payload, size_t length);

/* Puts the event into a buffer of its own. Its text must be shorter than DRAIN_MAX_TEXT. */
void drain_output_put_event(struct drain_output *output, const struct dialect *dialect,
                            const struct mlpd_event *event);

#endif

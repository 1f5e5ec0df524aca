/* Inflates a gzip member: with ISA-L, twice as fast, where the build has it, else with zlib. */
#ifndef STREAM_INFLATER_H
#define STREAM_INFLATER_H

#include <stdbool.h>

#include "mlpd.h"

/* All zero is ready for inflater_begin. */
struct inflater {
	struct inflater_state *state;
	uint8_t *next; /* the input, which the caller tops up */
	size_t available;
	bool ended; /* the member has ended, with a good checksum */
};

/* Prepares for a new member. False when memory runs out. */
bool inflater_begin(struct inflater *inflater);

/* Returns the number of bytes produced, which may be 0. A failure sets the error's code. */
size_t inflater_run(struct inflater *inflater, uint8_t *bytes, size_t capacity,
                    struct mlpd_error *error);

void inflater_free(struct inflater *inflater);

#endif

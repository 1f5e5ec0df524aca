/* Reads events from JSON Lines input. */
#ifndef STREAM_LINES_H
#define STREAM_LINES_H

#include "stream/line_pool.h"

/* All zero is at the start of the input. */
struct lines {
	struct parser parser;
	struct line_pool *pool; /* NULL until there is work for it */
	uint64_t number;        /* of the last line read */
	bool after_cr;
};

/* Returns 1 and an event, 0 at the end and where MLPD begins, or -1. `error` must not be NULL. */
int lines_next(struct lines *lines, struct input_window *input, struct mlpd_event *event,
               struct mlpd_error *error);

/* Call before the window is rewound or closed. */
void lines_free(struct lines *lines);

#endif

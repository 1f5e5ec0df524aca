/* Reads a growing trace on a thread of its own, so that a quiet program does not stop the view. */
#ifndef TOP_FEED_H
#define TOP_FEED_H

#include <pthread.h>
#include <stdatomic.h>

#include "cli/input.h"
#include "top/tables.h"

/* Must not move, and must outlast the program's end: a read from a pipe cannot be interrupted. */
struct feed {
	struct input input;
	const char *path;
	pthread_t thread;
	pthread_mutex_t lock; /* of `recent` */
	struct recent recent;
	_Atomic bool is_live; /* the reader has caught up with a trace that goes on */
	bool is_finishing;    /* the file has no writer any more */
	_Atomic bool has_ended;
	struct mlpd_error failure; /* valid once it has ended; the code is 0 if there was none */
};

/* A failure ends the program. */
void feed_start(struct feed *feed, struct cli *cli, const char *path, uint64_t window_ns);

/* Running out of memory ends the program. */
void feed_fill(struct feed *feed, struct top_tables *tables, const struct top_choice *choice);

void feed_hold(struct feed *feed, bool holds);

/* Frees a feed that has ended, and prints the notes on its input. */
void feed_finish(struct feed *feed);

#endif

/* mlpd-top's two ways to show a feed: a screen that takes keys, or plain tables. */
#ifndef TOP_VIEW_H
#define TOP_VIEW_H

#include <signal.h>

#include "cli/output.h"
#include "top/feed.h"

#define TOP_PLAIN_HEIGHT 36

struct top_view {
	struct cli *cli;
	struct feed *feed;
	struct top_choice choice;
	uint64_t interval_ms;
	size_t width, height; /* of plain tables; after a screen, those of the screen */
	const volatile sig_atomic_t *stop; /* set by a signal */
};

/* Returns when the user quits, at a signal, or when a live trace ends. The screen must be open. */
void top_view_interact(struct top_view *view);

/* Prints the tables after each interval, and at the trace's end. A `count` of 0 is no limit. */
void top_view_repeat(struct top_view *view, struct output *output, uint64_t count);

/* Prints the tables once. False if the trace has not begun. */
bool top_view_print(struct top_view *view, struct output *output);

#endif

/*
 * Saves the first pass of a filter that selects only by thread. Threads are mostly named early, so
 * a trial filter is planned from the start of the trace alone, and gives its events at once. The
 * real filter is planned meanwhile, and at the end tells whether the trial chose as it would have.
 * Only an analysis that can start again may read such a source.
 */
#ifndef FILTER_GUESS_H
#define FILTER_GUESS_H

#include "filter/filter.h"

struct guess {
	struct event_source
		source;          /* the trial's events in the first pass, then the real filter's */
	struct event_source tap; /* what the trial reads */
	struct filter *real, trial;
	struct selection selection; /* a copy, since matching leaves marks in it */
	size_t prefix_left;         /* how many more events the trial's plan may read */
	enum guess_stage {
		GUESS_PLANNING,
		GUESS_RUNNING,
		GUESS_RIGHT, /* or none was made */
		GUESS_WRONG,
		GUESS_FAILED /* the input cannot be read, or memory ran out */
	} stage;
};

bool guess_suits(const struct selection *selection);

/*
 * Takes the place of filter_plan for a filter that has just been created. If the start of the trace
 * gives no good guess, this plans the filter at once. Free the guess even if the call fails.
 */
int guess_open(struct guess *guess, struct filter *real, struct mlpd_error *error);

/*
 * Call when the analysis has ended, unless at GUESS_FAILED. The real filter is planned afterwards.
 * Returns 1 if the analysis must start again, else 0, or -1.
 */
int guess_settle(struct guess *guess, struct mlpd_error *error);

void guess_free(struct guess *guess);

#endif

/* What one reading of a feed tells the next: the names of each process, and what is there. */
#ifndef TRACE_TRACE_INDEX_H
#define TRACE_TRACE_INDEX_H

#include "trace/process.h"

struct extent {
	uint64_t kinds;
	uint64_t last_ns; /* the time of the latest event */
};

/* All zero is empty. */
struct survey {
	VEC(struct names *) processes;
	VEC(struct extent) extents; /* one for each process */
	uint64_t kinds;             /* that occur, as KIND_BITs; those of steps are left out */
};

/* Takes a batch. Thread names can be asked for only after threads_settle. */
int survey_note(struct survey *survey, const struct mlpd_event *events, size_t count,
                struct mlpd_error *error);

/* Call after the last batch, and again before counters are run a second time. */
int survey_settle(struct survey *survey, struct mlpd_error *error);

/* Notes the whole feed, settles and rewinds. */
int survey_read(struct survey *survey, struct feed *feed, struct mlpd_error *error);

/* Steps to the process of the next header, or fails if the feed has changed since the survey. */
struct names *survey_next_process(const struct survey *survey, size_t *headers_seen,
                                  struct mlpd_error *error);

void survey_free(struct survey *survey);

#endif

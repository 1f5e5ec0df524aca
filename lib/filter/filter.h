/* A feed of the selected part of another, in which what is kept still means what it meant. */
#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include "filter/counters.h"
#include "filter/native.h"
#include "filter/selection.h"
#include "trace/pauses.h"

/* What the first reading found out about a process, beyond its names. */
struct outlook {
	struct pauses pauses;
	struct carry carry;
	struct sieve_blocks blocks;
};

struct filter {
	struct feed feed;
	struct feed *source;
	const struct selection *selection;
	struct survey survey;
	VEC(struct outlook) outlooks;
	int64_t first_ns, last_ns; /* of all events, since their time zero */
	uint64_t naming_types;     /* that stay for the sake of others */
	struct sieve sieve;
	/* How far this pass has come. */
	const struct mlpd_event *next, *end;
	struct sieve_steps steps; /* of the event before `next` */
	size_t headers_seen;
	struct outlook *outlook; /* NULL between processes */
	bool needs_marks;
	uint64_t threadless_samples; /* that a choice of threads has dropped */
};

/*
 * Reads the source, and matches the selection's patterns. The source may have steps; the filter
 * gives none. Free the filter even if this fails.
 */
int filter_open(struct filter *filter, struct feed *source, struct selection *selection,
                struct mlpd_error *error);

void filter_free(struct filter *filter);

#endif

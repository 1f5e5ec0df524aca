/* The stretch of time that the user selects, and where that lies on the clock of one process. */
#ifndef FILTER_WINDOW_H
#define FILTER_WINDOW_H

#include <stdbool.h>
#include <time.h>

#include "mlpd.h"

enum edge_kind {
	EDGE_OPEN,
	EDGE_SINCE_ZERO,
	EDGE_BEFORE_END,
	EDGE_DATE,       /* `ns` is a Unix time */
	EDGE_LOCAL_TIME, /* `ns` is a time of day in the local time zone */
	EDGE_UTC_TIME    /* likewise in UTC, and may lie outside the day by a zone's offset */
};

struct edge {
	enum edge_kind kind;
	int64_t ns;
};

/* All zero is all time. */
struct window_edges {
	struct edge from, to;
};

/* On the trace's own clock. The window does not include `to_ns`. */
struct window {
	uint64_t from_ns, to_ns;
};

static inline bool window_is_limited(const struct window_edges *edges)
{
	return edges->from.kind || edges->to.kind;
}

static inline bool window_needs_date(const struct window_edges *edges)
{
	return edges->from.kind >= EDGE_DATE || edges->to.kind >= EDGE_DATE;
}

/* The Unix time of a time of day in the local time zone, on the day that `day` names. */
int64_t window_local_date(struct tm day, int64_t time_ns);

/* Whether window_place needs the time of the process's last event. */
bool window_needs_end(const struct window_edges *edges);

/* Fails if an edge is a date or a time of day, and the header has no date. */
int window_place(const struct window_edges *edges, const struct mlpd_header *header,
                 uint64_t last_ns, struct window *window, struct mlpd_error *error);

#endif

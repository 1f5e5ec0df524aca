/* Converts the edges of a window to times on the clock of a trace. */
#include "filter/window.h"

#include "base/error.h"
#include "trace/date.h"

#define NS_PER_DAY ((int64_t)NS_PER_SECOND * 24 * 3600)

static bool is_time_of_day(struct edge edge)
{
	return edge.kind == EDGE_LOCAL_TIME || edge.kind == EDGE_UTC_TIME;
}

bool window_needs_end(const struct window_edges *edges)
{
	return edges->from.kind == EDGE_BEFORE_END || is_time_of_day(edges->from) ||
	       is_time_of_day(edges->to);
}

static uint64_t add_saturating(uint64_t time_ns, int64_t more_ns)
{
	uint64_t sum;

	if (__builtin_add_overflow(time_ns, more_ns, &sum))
		return more_ns < 0 ? 0 : UINT64_MAX;
	return sum;
}

int64_t window_local_date(struct tm day, int64_t time_ns)
{
	int seconds = (int)(time_ns / NS_PER_SECOND);

	day.tm_hour = seconds / 3600;
	day.tm_min = seconds / 60 % 60;
	day.tm_sec = seconds % 60;
	day.tm_isdst = -1;
	return (int64_t)mktime(&day) * NS_PER_SECOND + time_ns % NS_PER_SECOND;
}

/* The Unix time of a time of day, so many days after the day of `date_ns`. */
static int64_t on_day(struct edge edge, int64_t date_ns, int days)
{
	time_t date = (time_t)(date_ns / NS_PER_SECOND);
	struct tm day;

	if (edge.kind == EDGE_UTC_TIME || !localtime_r(&date, &day))
		return (date_ns / NS_PER_DAY + days) * NS_PER_DAY + edge.ns;
	day.tm_mday += days;
	return window_local_date(day, edge.ns);
}

/* The latest such time of day from `first_ns` to `last_ns`, or else the nearest one. */
static int64_t find_nearest(struct edge edge, int64_t first_ns, int64_t last_ns)
{
	int64_t best_ns = 0, least_ns = INT64_MAX;

	for (int days = 2; days >= -2; days--) {
		int64_t date_ns = on_day(edge, last_ns, days);
		int64_t distance_ns = MAX(MAX(first_ns - date_ns, date_ns - last_ns), 0);

		if (distance_ns < least_ns) {
			least_ns = distance_ns;
			best_ns = date_ns;
		}
	}
	return best_ns;
}

static int64_t find_next(struct edge edge, int64_t after_ns)
{
	int days = -2;

	while (days < 2 && on_day(edge, after_ns, days) <= after_ns)
		days++;
	return on_day(edge, after_ns, days);
}

/* The edge is neither open nor a time of day. */
static uint64_t place_edge(struct edge edge, const struct mlpd_header *header, uint64_t last_ns)
{
	if (edge.kind == EDGE_BEFORE_END)
		return add_saturating(last_ns, -edge.ns);
	if (edge.kind == EDGE_DATE)
		edge.ns -= date_of(header, header->zero_ns);
	return add_saturating(header->zero_ns, edge.ns);
}

int window_place(const struct window_edges *edges, const struct mlpd_header *header,
                 uint64_t last_ns, struct window *window, struct mlpd_error *error)
{
	*window = (struct window){0, UINT64_MAX};
	if (window_needs_date(edges) && !date_is_known(header))
		return error_set(error, MLPD_ERROR_INVALID, 0,
		                 "the trace does not record its date; give --from and --to as "
		                 "times since its start, such as 1.5s");

	struct edge from = edges->from, to = edges->to;
	int64_t first_ns = date_of(header, header->zero_ns), end_ns = date_of(header, last_ns);
	if (is_time_of_day(from))
		from = (struct edge){EDGE_DATE, find_nearest(from, first_ns, end_ns)};
	if (is_time_of_day(to))
		to = (struct edge){EDGE_DATE, from.kind == EDGE_DATE
		                                      ? find_next(to, from.ns)
		                                      : find_nearest(to, first_ns, end_ns)};
	if (from.kind)
		window->from_ns = place_edge(from, header, last_ns);
	if (to.kind)
		window->to_ns = place_edge(to, header, last_ns);
	return 0;
}

/* strptime does not take fractions of a second, and takes zones only in some C libraries. */
#include "cli/calendar.h"

#include <time.h>

#include "cli/values.h"
#include "trace/date.h"

#define NS_PER_MINUTE (60 * (int64_t)NS_PER_SECOND)

/* Each of the next functions moves *at past what it reads, and returns false if that is not there.
 */

static bool take_char(const char **at, const char *choices)
{
	bool is_there = **at && strchr(choices, **at);

	*at += is_there;
	return is_there;
}

static bool take_number(const char **at, size_t least_digits, size_t most_digits, int most,
                        int *number)
{
	size_t digits = MIN(strspn(*at, DIGITS), most_digits);

	*number = 0;
	for (size_t i = 0; i < digits; i++)
		*number = *number * 10 + *(*at)++ - '0';
	return digits >= least_digits && *number <= most;
}

/* HH:MM, and perhaps :SS with a fraction. */
static bool take_time(const char **at, int64_t *ns)
{
	uint64_t seconds_ns = 0;
	int hours, minutes;

	if (!take_number(at, 1, 2, 23, &hours) || !take_char(at, ":") ||
	    !take_number(at, 2, 2, 59, &minutes))
		return false;
	if (take_char(at, ":")) {
		if (!decimal_parse(*at, NS_PER_SECOND, &seconds_ns) || seconds_ns >= NS_PER_MINUTE)
			return false;
		*at = decimal_end(*at);
	}
	*ns = (hours * 60 + minutes) * NS_PER_MINUTE + (int64_t)seconds_ns;
	return true;
}

/* Z, +HH, +HHMM or +HH:MM. */
static bool take_zone(const char **at, int64_t *offset_ns)
{
	int sign = **at == '-' ? -1 : 1, hours = 0, minutes = 0;

	if (!take_char(at, "Zz")) {
		if (!take_char(at, "+-") || !take_number(at, 2, 2, 23, &hours))
			return false;
		if ((take_char(at, ":") || **at) && !take_number(at, 2, 2, 59, &minutes))
			return false;
	}
	*offset_ns = sign * NS_PER_MINUTE * (hours * 60 + minutes);
	return true;
}

/* YYYY-MM-DD. */
static bool take_date(const char **at, struct tm *day)
{
	int year, month, number;

	if (!take_number(at, 4, 4, 2199, &year) || !take_char(at, "-") ||
	    !take_number(at, 2, 2, 12, &month) || !take_char(at, "-") ||
	    !take_number(at, 2, 2, 31, &number))
		return false;
	*day = (struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = number};

	/* timegm moves a day that does not exist into another month. */
	return year >= 1970 && timegm(day) >= 0 && day->tm_mon == month - 1;
}

static bool read_calendar(const char *at, bool has_date, struct edge *edge)
{
	int64_t time_ns = 0, offset_ns = 0;
	struct tm day = {0};

	if (has_date && !take_date(&at, &day))
		return false;
	if (*at && ((has_date && !take_char(&at, "Tt ")) || !take_time(&at, &time_ns)))
		return false;

	bool has_zone = *at;
	if (has_zone && (!take_zone(&at, &offset_ns) || *at))
		return false;
	if (!has_date)
		*edge = (struct edge){has_zone ? EDGE_UTC_TIME : EDGE_LOCAL_TIME,
		                      time_ns - offset_ns};
	else if (has_zone)
		*edge = (struct edge){EDGE_DATE,
		                      (int64_t)timegm(&day) * NS_PER_SECOND + time_ns - offset_ns};
	else
		*edge = (struct edge){EDGE_DATE, window_local_date(day, time_ns)};
	return true;
}

struct edge calendar_read_edge(struct cli *cli, const char *option, const char *text)
{
	bool has_date = strspn(text, DIGITS) == strlen("YYYY") && text[strlen("YYYY")] == '-';
	struct edge edge;

	if (!has_date && !strchr(text, ':'))
		return (struct edge){EDGE_SINCE_ZERO, cli_duration(cli, option, text)};
	if (!read_calendar(text, has_date, &edge))
		cli_misuse(
			cli,
			"--%s %s: not a time of day such as 03:00 or 14:05:30.5, nor a date such "
			"as 2026-12-24T03:00 or 2026-12-24T03:00+01:00",
			option, text);
	return edge;
}

void calendar_format(int64_t date_ns, struct out *out)
{
	time_t date = (time_t)(date_ns / NS_PER_SECOND);
	char text[sizeof("YYYY-MM-DDTHH:MM:SS+HHMM")];
	struct tm parts;

	if (localtime_r(&date, &parts) && strftime(text, sizeof(text), "%FT%T%z", &parts))
		out_text(out, text);
}

/* Durations on the command line. They are read as decimals, which strtod would round. */
#include <string.h>

#include "cli/cli.h"

static int64_t unit_ns(const char *unit)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {{"", 1000000000}, {"s", 1000000000}, {"ms", 1000000},    {"us", 1000},
	             {"µs", 1000},     {"ns", 1},         {"m", 60000000000}, {"h", 3600000000000}};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (strcasecmp(units[i].name, unit) == 0)
			return units[i].ns;
	return 0;
}

int64_t cli_duration(struct cli *cli, const char *option, const char *text)
{
	const char *whole = text + (*text == '-'), *point = whole + strspn(whole, DIGITS);
	const char *fraction = point + (*point == '.'), *end = fraction + strspn(fraction, DIGITS);
	int64_t unit = unit_ns(end + (*end == ' ')), ns = 0, part = 0;

	if (strchr(text, ','))
		cli_misuse(cli, "--%s %s: write a point, not a comma", option, text);
	if (!unit || (whole == point && fraction == end))
		cli_misuse(cli, "--%s %s: not a duration such as 1.5, 1.5s, 200ms, 50us, 7ns or 2m",
		           option, text);
	while (end-- > fraction)
		part = (part + (*end - '0') * unit) / 10;
	for (; whole < point; whole++)
		if (__builtin_mul_overflow(ns, 10, &ns) ||
		    __builtin_add_overflow(ns, (*whole - '0') * unit, &ns) || ns > INT64_MAX / 4)
			cli_misuse(cli, "--%s %s: too long a time", option, text);
	return *text == '-' ? -(ns + part) : ns + part;
}

/* Parses numbers digit by digit, since strtod would round them. */
#include "cli/values.h"

#include <stdio.h>

#include "base/units.h"
#include "runtime/settings.h"

const char *decimal_end(const char *text)
{
	const char *end = text + strspn(text, DIGITS);

	if (*end == '.' && (end > text || strspn(end + 1, DIGITS)))
		end += 1 + strspn(end + 1, DIGITS);
	return end;
}

bool decimal_parse(const char *text, uint64_t unit, uint64_t *value)
{
	const char *point = text + strspn(text, DIGITS), *end = decimal_end(text);
	uint64_t fraction = 0;

	*value = 0;
	if (end == text)
		return false;
	for (const char *digit = text; digit < point; digit++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, (uint64_t)(*digit - '0') * unit, value))
			return false;
	while (--end > point)
		fraction = (fraction + (uint64_t)(*end - '0') * unit) / 10;
	return !__builtin_add_overflow(*value, fraction, value);
}

bool size_parse(const char *text, uint64_t *bytes)
{
	const char *unit_name = decimal_end(text);
	char one[16];
	uint64_t unit;

	snprintf(one, sizeof(one), "1%s", *unit_name == ' ' ? unit_name + 1 : unit_name);
	if (strpbrk(unit_name, DIGITS) || !settings_read_size(one, &unit))
		return false;
	return decimal_parse(text, unit, bytes);
}

static uint64_t unit_ns(const char *unit)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = {{"", 1000000000}, {"s", 1000000000}, {"ms", 1000000},    {"us", 1000},
	             {"µs", 1000},     {"ns", 1},         {"m", 60000000000}, {"h", 3600000000000}};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (strcasecmp(units[i].name, unit) == 0)
			return units[i].ns;
	return 0;
}

int64_t cli_duration(struct cli *cli, const char *option, const char *text)
{
	const char *number = *text == '-' ? text + 1 : text, *end = decimal_end(number);
	uint64_t unit = unit_ns(*end == ' ' ? end + 1 : end), ns;

	if (strchr(text, ','))
		cli_misuse(cli, "--%s %s: write a point, not a comma", option, text);
	if (!unit || end == number)
		cli_misuse(cli, "--%s %s: not a duration such as 1.5, 1.5s, 200ms, 50us, 7ns or 2m",
		           option, text);
	if (!decimal_parse(number, unit, &ns) || ns / unit > INT64_MAX / 4 / unit)
		cli_misuse(cli, "--%s %s: too long a time", option, text);
	return *text == '-' ? -(int64_t)ns : (int64_t)ns;
}

uint64_t cli_length_of_time(struct cli *cli, const char *option, const char *text)
{
	int64_t ns = cli_duration(cli, option, text);

	if (ns < 0)
		cli_misuse(cli, "--%s %s: must not be negative", option, text);
	return (uint64_t)ns;
}

uint64_t cli_period(struct cli *cli, const char *option, const char *text)
{
	uint64_t ns = cli_length_of_time(cli, option, text);

	if (ns < 100 * (uint64_t)NS_PER_MS)
		cli_misuse(cli, "--%s %s: the shortest time is 100ms", option, text);
	return ns;
}

uint32_t cli_data_version(struct cli *cli, const char *text)
{
	uint64_t version;

	if (!options_read_number(text, 10, &version) || version < MLPD_MIN_DATA_VERSION ||
	    version > MLPD_MAX_DATA_VERSION)
		cli_misuse(cli, "--data-version takes a number from %d to %d, not '%s'",
		           MLPD_MIN_DATA_VERSION, MLPD_MAX_DATA_VERSION, text);
	return (uint32_t)version;
}

size_t cli_top(struct cli *cli, const char *text)
{
	uint64_t top;

	if (!options_read_number(text, 10, &top))
		cli_misuse(cli, "--top takes a number of rows, or 0 for all, not '%s'", text);
	return top && top < SIZE_MAX ? (size_t)top : SIZE_MAX;
}

/* Finds and expands placeholders. */
#include "ring/name_pattern.h"

#include <inttypes.h>
#include <time.h>

static void append_time(struct out *name)
{
	time_t now = time(NULL);
	char stamp[32];
	struct tm utc;

	out_bytes(name, stamp,
	          strftime(stamp, sizeof(stamp), "%Y%m%d%H%M%S", gmtime_r(&now, &utc)));
}

void name_pattern_expand(const char *pattern, struct name_values values, struct out *name)
{
	for (; *pattern; pattern++) {
		bool escape = *pattern == '%' && pattern[1] &&
		              strchr(values.number ? "npt%" : "pt%", pattern[1]);

		if (escape)
			pattern++;
		if (!escape || *pattern == '%')
			out_char(name, *pattern);
		else if (values.wildcard)
			out_text(name, values.wildcard);
		else if (*pattern == 'n')
			out_format(name, "%06" PRIu64, values.number);
		else if (*pattern == 'p')
			out_signed(name, values.pid);
		else
			append_time(name);
	}
}

bool name_pattern_has(const char *pattern, char letter)
{
	for (; (pattern = strchr(pattern, '%')) && pattern[1]; pattern += 2)
		if (pattern[1] == letter)
			return true;
	return false;
}

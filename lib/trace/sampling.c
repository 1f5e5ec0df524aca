#include "trace/sampling.h"

#include <stdlib.h>
#include <string.h>

#include "wire/dialect.h"

#define NS_PER_SECOND 1000000000U
#define DEFAULT_HZ 100
#define PREFIX "log:"

/* Longer than any option that matters here. */
#define OPTION_BYTES 64

/*
 * Copies the start of the next option and returns where the one after it begins. Quotes and
 * backslashes hide commas, as in callspec="M:A,sample".
 */
static const char *next_option(const char *args, char option[static OPTION_BYTES])
{
	size_t length = 0;
	char quote = 0;

	for (; *args && (quote || *args != ','); args++) {
		if (*args == quote) {
			quote = 0;
		} else if (!quote && (*args == '"' || *args == '\'')) {
			quote = *args;
		} else {
			args += *args == '\\' && args[1];
			if (length < OPTION_BYTES - 1)
				option[length++] = *args;
		}
	}
	option[length] = '\0';
	return *args ? args + 1 : args;
}

/* "1000" or "cycles/1000". Without a number the rate stays as it was. */
static uint64_t rate_hz(const char *value, uint64_t hz)
{
	const char *slash = strchr(value, '/'), *number = slash ? slash + 1 : value;

	return *number >= '0' && *number <= '9' ? strtoull(number, NULL, 10) : hz;
}

/* Before Mono's options were rewritten, "sampling-real" set the clock even ahead of "sample". */
static bool has_old_options(const struct mlpd_header *header)
{
	struct dialect dialect;

	return dialect_init(&dialect, header, NULL) == 0 &&
	       dialect_has(&dialect, HAS_CALLS_BY_DEFAULT);
}

struct sampling sampling_of(const struct mlpd_header *header)
{
	const char *args = header->args ? header->args : "";
	bool sampled = false, real = false, always_real = false;
	uint64_t hz = DEFAULT_HZ;

	if (strncmp(args, PREFIX, strlen(PREFIX)) == 0)
		args += strlen(PREFIX);
	while (*args) {
		char option[OPTION_BYTES], *value = option;

		args = next_option(args, option);
		strsep(&value, "=");

		bool plain = strcmp(option, "sample") == 0;
		bool sets_clock = strcmp(option, "sampling-real") == 0;
		if (!plain && !sets_clock && strcmp(option, "sample-real") != 0)
			continue;
		sampled = true;
		real = !plain;
		always_real |= sets_clock && has_old_options(header);
		hz = value ? rate_hz(value, hz) : hz;
	}
	/* macOS has no clock of process time to sleep on. */
	always_real |= header->os && strcmp(header->os, "osx") == 0;
	return (struct sampling){sampled && hz ? NS_PER_SECOND / hz : 0, real || always_real};
}

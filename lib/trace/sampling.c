/* Reads the sampling settings from a header, and scales up sampled allocations. */
#include "trace/sampling.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/units.h"
#include "runtime/settings.h"
#include "wire/dialect.h"

#define DEFAULT_HZ 100
#define STOCK_PREFIX "log:"

/* No real estimate comes near this limit, and a double of that size converts safely. */
#define MAX_ESTIMATE 0x1p62

/* Parses "1000" or "cycles/1000". Returns `hz` if there is no number. */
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

static bool is_from(const struct mlpd_header *header, const char *os)
{
	return header->os && strcmp(header->os, os) == 0;
}

static bool read_stock(struct sampling *sampling, const struct mlpd_header *header,
                       const char *args)
{
	bool sampled = false, real = false, always_real = false;
	uint64_t hz = DEFAULT_HZ;
	char *copy = strdup(args);

	if (!copy)
		return false;
	for (char *rest = copy, *value; (value = settings_next_option(&rest));) {
		const char *option = strsep(&value, "=");
		bool plain = strcmp(option, "sample") == 0;
		bool sets_clock = strcmp(option, "sampling-real") == 0;

		if (!plain && !sets_clock && strcmp(option, "sample-real") != 0)
			continue;
		sampled = true;
		real = !plain;
		always_real |= sets_clock && has_old_options(header);
		hz = value ? rate_hz(value, hz) : hz;
	}
	free(copy);
	/* macOS has no clock of process time to sleep on. */
	always_real |= is_from(header, "osx");
	*sampling = (struct sampling){.period_ns = sampled && hz ? NS_PER_SECOND / hz : 0,
	                              .wall = real || always_real};
	sampling->wait_period_ns = sampling->wall ? sampling->period_ns : 0;
	return true;
}

static bool read_agent(struct sampling *sampling, const char *args)
{
	struct settings settings;
	bool ok = settings_parse(&settings, args, NULL);
	bool timed = settings.sampler == SAMPLER_CPU || settings.sampler == SAMPLER_WALL;

	*sampling = (struct sampling){.period_ns = timed ? NS_PER_SECOND / settings.hz : 0,
	                              .wall = settings.sampler == SAMPLER_WALL,
	                              .by_agent = true,
	                              .alloc_mean = settings.alloc_mean,
	                              .native_mean = settings.native_mean};
	sampling->wait_period_ns = settings.wait_hz ? NS_PER_SECOND / settings.wait_hz : 0;
	settings_free(&settings);
	return ok;
}

bool sampling_read(struct sampling *sampling, const struct mlpd_header *header)
{
	const char *args = header->args ? header->args : "";

	if (strncmp(args, SETTINGS_PREFIX, strlen(SETTINGS_PREFIX)) == 0)
		return read_agent(sampling, args + strlen(SETTINGS_PREFIX));
	/* There Mono ignores the rate and the clock, and samples the main thread on a timer. */
	if (is_from(header, "windows")) {
		*sampling = (struct sampling){.period_ns = NS_PER_MS, .wall = true};
		return true;
	}
	if (strncmp(args, STOCK_PREFIX, strlen(STOCK_PREFIX)) == 0)
		args += strlen(STOCK_PREFIX);
	return read_stock(sampling, header, args);
}

/* Rounds up with the probability of the fraction, given a `chance` uniform from 0 to 1. */
static uint64_t round_by(double value, double chance)
{
	return (uint64_t)(value < MAX_ESTIMATE ? value + chance : MAX_ESTIMATE);
}

/* 1 - exp(-x), as the gaps are exponential: a series for a tiny x, then repeated doubling. */
static double chance_picked(double x)
{
	unsigned halvings = 0;

	while (x > 0x1p-16) {
		x /= 2;
		halvings++;
	}

	double chance = x * (1 - x / 2 * (1 - x / 3));
	while (halvings--)
		chance *= 2 - chance;
	return chance;
}

struct allocated sampling_estimate(uint64_t mean, const struct mlpd_event *alloc)
{
	double size = (double)alloc->alloc.size;

	if (!alloc->alloc.size)
		return (struct allocated){1, 0};

	double objects = 1 / chance_picked(size / (double)mean);
	uint64_t hash = hash_mix(hash_mix(0, alloc->time_ns), alloc->alloc.object);
	double chance = (double)(hash >> 32) * 0x1p-32;
	return (struct allocated){round_by(objects, chance), round_by(objects * size, chance)};
}

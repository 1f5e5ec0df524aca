/* Calibrates the processor's time stamp counter against CLOCK_MONOTONIC. */
#include "agent/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* This long a calibration measures the counter's rate to about one part in 50,000. */
#define CALIBRATION_NS 2000000
#define TRIES 5

struct clock agent_clock;

#ifdef __x86_64__

static bool kernel_uses_counter(void)
{
	FILE *file =
		fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
	char name[16];

	if (!file)
		return false;

	bool uses = fgets(name, sizeof(name), file) && strcmp(name, "tsc\n") == 0;
	return fclose(file) == 0 && uses;
}

/* Reads both clocks at one moment. Of several tries, the shortest is the most exact. */
static struct clock read_both(void)
{
	uint64_t shortest = UINT64_MAX;
	struct clock both = {0};

	for (int i = 0; i < TRIES; i++) {
		uint64_t before = __builtin_ia32_rdtsc(), ns = monotonic_ns();
		uint64_t elapsed = __builtin_ia32_rdtsc() - before;

		if (elapsed < shortest) {
			shortest = elapsed;
			both = (struct clock){.origin_ns = ns,
			                      .origin_ticks = before + elapsed / 2};
		}
	}
	return both;
}

void clock_init(void)
{
	if (!kernel_uses_counter())
		return;

	struct clock first = read_both();
	while (monotonic_ns() - first.origin_ns < CALIBRATION_NS)
		nanosleep(&(struct timespec){0, CALIBRATION_NS}, NULL);

	struct clock last = read_both();
	agent_clock = first;
	agent_clock.scale =
		(uint64_t)(((unsigned __int128)(last.origin_ns - first.origin_ns) << 32) /
	                   (last.origin_ticks - first.origin_ticks));
}

#else

void clock_init(void)
{
}

#endif

/* The wording and the threshold of each caveat. */
#include "ring/caveats.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/out.h"
#include "ring/ring.h"
#include "runtime/settings.h"

/* A caveat is reported if its count is at least `least`, and at least `percent` of the counter. */
static const struct {
	uint64_t least, percent;
	enum ring_counter counter;
	const char *text; /* follows the count */
} rules[CAVEAT_COUNT] = {
	[CAVEAT_NO_STACK] = {20, 20, COUNTER_SAMPLES,
                             "samples have no stack: their threads were very short, blocked "
                             "SIGURG or could not be read"},
	[CAVEAT_CUT_STACK] = {20, 5, COUNTER_SAMPLES,
                              "samples have a stack that could not be followed to its root"},
	[CAVEAT_INTERPRETED] = {1, 0, COUNTER_SAMPLES,
                                "samples have no stack, as Mono's interpreter ran; record "
                                "without --interp, or record calls"},
	[CAVEAT_THROTTLED] = {20, 5, COUNTER_SAMPLES,
                              "samples were not taken afresh, as they cost too much for this "
                              "rate; lower the rate, or set maxframes"},
	[CAVEAT_SLOW_WALKS] = {10000, 10, COUNTER_ALLOCS,
                               "allocations fell back to Mono's slow stack walk, which slowed "
                               "their threads more than the others"},
	[CAVEAT_DEEP_CALLS] = {1, 0, COUNTER_CALLS,
                               "calls were deeper than the depth limit and are missing; their "
                               "time counts for their callers"},
	[CAVEAT_DYNAMIC_METHODS] = {1000, 0, COUNTER_CALLS,
                                    "dynamic methods were dropped, and Mono keeps some memory of "
                                    "each while any profiler is loaded"},
	[CAVEAT_NO_LINES] = {1, 0, COUNTER_SAMPLES,
                             "methods have no source lines, as there was no more room for them"},
};

void caveats_set_symbols(struct caveats *caveats, const char *assembly, bool has_symbols)
{
	for (size_t i = 0; i < CAVEAT_ASSEMBLIES; i++) {
		struct caveat_assembly *listed = &caveats->assemblies[i];

		if (listed->lacks_symbols &&
		    strncmp(listed->name, assembly, CAVEAT_NAME_BYTES - 1) == 0) {
			listed->lacks_symbols = !has_symbols;
			return;
		}
	}

	uint32_t index = has_symbols ? CAVEAT_ASSEMBLIES : caveats->assembly_count++;
	if (index < CAVEAT_ASSEMBLIES) {
		snprintf(caveats->assemblies[index].name, CAVEAT_NAME_BYTES, "%s", assembly);
		caveats->assemblies[index].lacks_symbols = true;
	}
}

static void report_symbols(const struct caveats *caveats,
                           void (*warn)(const char *sentence, void *context), void *context)
{
	struct out sentence = {0};

	for (size_t i = 0; i < CAVEAT_ASSEMBLIES; i++)
		if (caveats->assemblies[i].lacks_symbols)
			out_format(&sentence, "%s%.*s", sentence.length ? ", " : NO_SYMBOLS_START,
			           CAVEAT_NAME_BYTES, caveats->assemblies[i].name);
	if (sentence.length) {
		out_text(&sentence, caveats->assembly_count > CAVEAT_ASSEMBLIES ? " and more" : "");
		out_text(&sentence, "; " TO_GET_SYMBOLS);
		warn(out_string(&sentence), context);
	}
	out_free(&sentence);
}

void caveats_report(const struct caveats *caveats, const uint64_t *counters,
                    void (*warn)(const char *sentence, void *context), void *context)
{
	for (enum caveat i = 0; i < CAVEAT_COUNT; i++) {
		uint64_t count = caveats->counts[i];
		char sentence[256];

		if (count < rules[i].least ||
		    count * 100 < counters[rules[i].counter] * rules[i].percent)
			continue;
		snprintf(sentence, sizeof(sentence), "%" PRIu64 " %s", count, rules[i].text);
		warn(sentence, context);
	}
	report_symbols(caveats, warn, context);
}

/* The tables of measures and weights. */
#include "profile/weights.h"

#include <strings.h>

#include "trace/advice.h"
#include "trace/native_heap.h"
#include "wire/kind_count.h"

_Static_assert(MEASURE_LEAKED - MEASURE_NATIVE == CATEGORY_LEAKED &&
                       MEASURE_PEAK - MEASURE_NATIVE == CATEGORY_PEAK &&
                       MEASURE_TEMPORARY - MEASURE_NATIVE == CATEGORY_TEMPORARY,
               "a native measure minus MEASURE_NATIVE is its block category");

#define NATIVE KIND_BIT(KIND_MALLOC), "native allocations", TO_RECORD_NATIVE, false

const struct measure_info measures[MEASURE_NONE] = {
	[MEASURE_SAMPLES] = {KIND_BIT(MLPD_SAMPLE), "samples", TO_RECORD_SAMPLES, false},
	[MEASURE_CALLS] = {KIND_BIT(MLPD_ENTER), "calls", TO_RECORD_CALLS, false},
	[MEASURE_ALLOCS] = {KIND_BIT(MLPD_ALLOC), "allocations", TO_RECORD_ALLOCS, true},
	[MEASURE_THROWS] = {KIND_BIT(MLPD_THROW), "throws", TO_RECORD_THROWS, false},
	[MEASURE_LOCKS] = {KIND_BIT(MLPD_MONITOR), "lock waits", TO_RECORD_LOCKS, false},
	[MEASURE_LIVE] = {KIND_BIT(MLPD_HEAP_OBJECT) | KIND_BIT(MLPD_ALLOC),
                          "snapshots with allocations",
                          "mlpd-record --alloc --heapshot, or mono --profile=log:alloc,heapshot",
                          true},
	[MEASURE_NATIVE] = {NATIVE},
	[MEASURE_LEAKED] = {NATIVE},
	[MEASURE_PEAK] = {NATIVE},
	[MEASURE_TEMPORARY] = {NATIVE},
};

const struct weight weights[] = {
	{"samples", "cpu", MEASURE_SAMPLES, true, .unit = "samples"},
	{"sample-time", NULL, MEASURE_SAMPLES, false, .unit = "ns"},
	{"wait-time", NULL, MEASURE_SAMPLES, false, .unit = "ns", .of_waits = true},
	{"call-time", NULL, MEASURE_CALLS, false, .unit = "ns"},
	{"calls", NULL, MEASURE_CALLS, true, .unit = "calls"},
	{"alloc-bytes", "alloc", MEASURE_ALLOCS, false, .unit = "bytes"},
	{"alloc-count", NULL, MEASURE_ALLOCS, true, .unit = "objects"},
	{"throws", NULL, MEASURE_THROWS, true, .unit = "throws"},
	{"lock-wait", NULL, MEASURE_LOCKS, false, .unit = "ns"},
	{"live-bytes", NULL, MEASURE_LIVE, false, .unit = "bytes"},
	{"live-count", NULL, MEASURE_LIVE, true, .unit = "objects"},
	{"native-bytes", "native", MEASURE_NATIVE, false, .unit = "bytes"},
	{"native-count", NULL, MEASURE_NATIVE, true, .unit = "allocations"},
	{"native-leaked", NULL, MEASURE_LEAKED, false, .unit = "bytes"},
	{"native-peak", NULL, MEASURE_PEAK, false, .unit = "bytes"},
	{"native-temporary", NULL, MEASURE_TEMPORARY, true, .unit = "allocations"},
	{0},
};

const struct weight *weights_find(const char *name)
{
	for (const struct weight *weight = weights; weight->name; weight++)
		if (strcasecmp(weight->name, name) == 0 ||
		    (weight->alias && strcasecmp(weight->alias, name) == 0))
			return weight;
	return NULL;
}

bool weights_allow(uint64_t kinds, enum measure measure)
{
	return (kinds & measures[measure].kinds) == measures[measure].kinds;
}

const struct weight *weights_first(uint64_t kinds)
{
	for (const struct weight *weight = weights; weight->name; weight++)
		if (weights_allow(kinds, weight->measure))
			return weight;
	return NULL;
}

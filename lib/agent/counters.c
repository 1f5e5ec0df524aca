/* Writes the change in each of Mono's counters since its last reading. */
#include "agent/counters.h"

#include <mono/utils/mono-counters.h>
#include <stdlib.h>

#include "agent/thread.h"
#include "base/map.h"

_Static_assert(ENUMS_AGREE(MONO_COUNTER_TIME_INTERVAL, MLPD_COUNTER_INTERVAL) &&
                       ENUMS_AGREE(MONO_COUNTER_SYSTEM, MLPD_SECTION_SYSTEM) &&
                       ENUMS_AGREE(MONO_COUNTER_PERCENTAGE, MLPD_UNIT_PERCENTAGE) &&
                       ENUMS_AGREE(MONO_COUNTER_VARIABLE, MLPD_VARIANCE_VARIABLE),
               "counters are described with Mono's numbers");

static struct map indexes;   /* MonoCounter pointer to counter index, from 1 */
static VEC(uint64_t) values; /* the latest value of each counter, at its index - 1 */

struct counter_scan {
	VEC(struct mlpd_counter) described;
	VEC(struct mlpd_counter_value) changed;
};

/* Stores the value as the 64 bits of a struct mlpd_counter_value. */
static bool read_counter(MonoCounter *counter, int kind, uint64_t *value)
{
	union {
		int32_t narrow;
		uint64_t wide;
	} bytes = {.wide = 0};
	int size = mono_counters_sample(counter, &bytes, sizeof(bytes));

	*value = size == sizeof(int32_t) && kind != MONO_COUNTER_UINT ? (uint64_t)bytes.narrow
	                                                              : bytes.wide;
	return size > 0;
}

static uint64_t describe(struct counter_scan *scan, MonoCounter *counter)
{
	struct mlpd_counter info = {.index = values.count + 1,
	                            .section = (uint32_t)mono_counter_get_section(counter),
	                            .kind = (uint32_t)mono_counter_get_type(counter),
	                            .unit = (uint32_t)mono_counter_get_unit(counter),
	                            .variance = (uint32_t)mono_counter_get_variance(counter),
	                            .name = mono_counter_get_name(counter)};

	if (!vec_push(&values, 0) || !vec_push(&scan->described, info) ||
	    !map_set(&indexes, (uintptr_t)counter, info.index))
		return 0;
	return info.index;
}

static mono_bool on_counter(MonoCounter *counter, void *data)
{
	struct counter_scan *scan = data;
	int kind = mono_counter_get_type(counter);
	uint64_t known = map_get(&indexes, (uintptr_t)counter), value;

	/* mprof-report crashes on a string counter. */
	if (kind == MONO_COUNTER_STRING || !read_counter(counter, kind, &value))
		return true;

	uint64_t index = known ? known : describe(scan, counter);
	if (!index || (known && values.items[index - 1] == value))
		return true;

	struct mlpd_counter_value reading = {
		.index = index, .kind = (uint32_t)kind, .natural = value};
	if (kind != MONO_COUNTER_DOUBLE)
		reading.natural -= values.items[index - 1];
	if (kind == MONO_COUNTER_UINT)
		reading.natural = (uint32_t)reading.natural;
	if (vec_push(&scan->changed, reading))
		values.items[index - 1] = value;
	return true;
}

void counters_read(void)
{
	struct agent_thread *thread = thread_recording();
	struct counter_scan scan = {0};

	if (!thread || !agent_records(RECORD_COUNTERS))
		return;
	mono_counters_foreach(on_counter, &scan);
	if (scan.described.count)
		thread_put_name(&(struct mlpd_event){
			.kind = MLPD_COUNTER_INFO,
			.counter_info = {scan.described.items, scan.described.count}});
	if (scan.changed.count)
		thread_put(thread,
		           &(struct mlpd_event){.kind = MLPD_COUNTER_VALUES,
		                                .counter_values = {.items = scan.changed.items,
		                                                   .count = scan.changed.count}});
	free(scan.described.items);
	free(scan.changed.items);
}

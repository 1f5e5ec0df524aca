/* Adds up the changes that counter readings hold, in time order. */
#include "trace/counters.h"

#include <stdlib.h>

#include "base/compiler.h"

struct counter *counters_find(const struct counters *counters, uint64_t index)
{
	return table_find(&counters->all, index);
}

static struct counter *find_or_add(struct counters *counters, uint64_t index)
{
	return table_get(&counters->all, index, (struct counter){.info.index = index});
}

static bool describe(struct counters *counters, const struct mlpd_counter *info)
{
	struct counter *counter = find_or_add(counters, info->index);

	if (!counter)
		return false;
	counter->info = *info;
	counter->info.name = intern_text(&counters->text, info->name);
	counter->info.category = intern_text(&counters->text, info->category);
	return counter->info.name && counter->info.category;
}

bool counter_adds_up(const struct counter *counter, const struct mlpd_counter_value *reading)
{
	return reading->kind != MLPD_COUNTER_DOUBLE && reading->kind != MLPD_COUNTER_STRING &&
	       counter->info.section != MLPD_SECTION_PERFORMANCE;
}

static bool add_reading(struct counters *counters, uint64_t time_ns,
                        const struct mlpd_counter_value *reading)
{
	struct counter *counter = find_or_add(counters, reading->index);

	if (!counter || !counter_adds_up(counter, reading))
		return counter;
	if (time_ns >= counter->latest_ns) {
		counter->latest_ns = time_ns;
		return true;
	}

	struct late_reading late_reading = {.time_ns = time_ns,
	                                    .change = reading->natural,
	                                    .order = counter->late_readings.count};
	return vec_push(&counter->late_readings, late_reading);
}

bool counters_add(struct counters *counters, const struct mlpd_event *e)
{
	bool described = e->kind == MLPD_COUNTER_INFO;
	size_t count = described ? e->counter_info.count : e->counter_values.count;

	for (size_t i = 0; i < count; i++)
		if (described ? !describe(counters, &e->counter_info.items[i])
		              : !add_reading(counters, e->time_ns, &e->counter_values.items[i]))
			return false;
	return true;
}

static int by_time(const void *left, const void *right)
{
	const struct late_reading *a = left, *b = right;

	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->order, b->order);
}

bool counters_finish(struct counters *counters)
{
	vec_each(counter, &counters->all) {
		size_t count = counter->late_readings.count;

		counter->run_ns = counter->sum = counter->late_added = counter->late_seen = 0;
		if (!count)
			continue;
		if (!vec_reserve(&counter->by_order, count))
			return false;
		qsort(counter->late_readings.items, count, sizeof(struct late_reading), by_time);
		for (size_t i = 0; i < count; i++)
			counter->by_order.items[counter->late_readings.items[i].order] = i;
		counter->by_order.count = count;
	}
	return true;
}

static uint64_t add(struct counter *counter, uint64_t time_ns, uint64_t change)
{
	struct late_reading *late_readings = counter->late_readings.items;
	size_t late_count = counter->by_order.count;

	if (time_ns < counter->run_ns && counter->late_seen < late_count)
		return late_readings[counter->by_order.items[counter->late_seen++]].sum;
	for (; counter->late_added < late_count &&
	       late_readings[counter->late_added].time_ns < time_ns;
	     counter->late_added++)
		late_readings[counter->late_added].sum = counter->sum +=
			late_readings[counter->late_added].change;
	counter->run_ns = time_ns;
	return counter->sum += change;
}

void counter_run(struct counter *counter, uint32_t pointer_size, uint64_t time_ns,
                 struct mlpd_counter_value *reading)
{
	if (!counter_adds_up(counter, reading))
		return;
	reading->natural = add(counter, time_ns, reading->natural);

	/* Mono subtracts in the counter's own width. */
	if (reading->kind == MLPD_COUNTER_UINT)
		reading->natural = (uint32_t)reading->natural;
	else if (reading->kind == MLPD_COUNTER_INT ||
	         (reading->kind == MLPD_COUNTER_WORD && pointer_size == 4))
		reading->integer = (int32_t)reading->integer;
}

void counters_free(struct counters *counters)
{
	vec_each(counter, &counters->all) {
		free(counter->late_readings.items);
		free(counter->by_order.items);
	}
	table_free(&counters->all);
	intern_free(&counters->text);
}

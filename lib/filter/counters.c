/* Sums the counter readings that a window drops, and adds them to the first it keeps. */
#include "filter/counters.h"

#include <stdlib.h>

static bool add_reading(struct counter_baseline *baseline, struct mlpd_counter_value reading,
                        uint64_t time_ns)
{
	struct baseline_value *value =
		table_get(&baseline->all, reading.index, (struct baseline_value){0});

	if (!value)
		return false;
	value->sum += reading.natural;
	if (time_ns < value->latest_ns)
		return true;
	if (reading.kind == MLPD_COUNTER_STRING && reading.text &&
	    !(reading.text = intern_text(&baseline->text, reading.text)))
		return false;
	value->latest = reading;
	value->latest_ns = time_ns;
	return true;
}

bool counter_baseline_add(struct counter_baseline *baseline, const struct mlpd_event *event,
                          uint64_t from_ns)
{
	baseline->count++;
	if (event->time_ns >= from_ns &&
	    (!baseline->first_in_window || event->time_ns < baseline->first_in_window_ns)) {
		baseline->first_in_window = baseline->count;
		baseline->first_in_window_ns = event->time_ns;
	}
	for (size_t i = 0; event->time_ns < from_ns && i < event->counter_values.count; i++)
		if (!add_reading(baseline, event->counter_values.items[i], event->time_ns))
			return false;
	return true;
}

/* Only now is it known which readings add up, as a description can come late. */
void counter_baseline_get(const struct counter_baseline *baseline, const struct counters *counters,
                          struct mlpd_counter_value *items)
{
	for (size_t i = 0; i < baseline->all.count; i++) {
		items[i] = baseline->all.items[i].latest;

		const struct counter *counter = counters_find(counters, items[i].index);
		if (counter && counter_adds_up(counter, &items[i]))
			items[i].natural = baseline->all.items[i].sum;
		if (items[i].kind == MLPD_COUNTER_UINT)
			items[i].natural = (uint32_t)items[i].natural;
	}
}

bool counter_baseline_apply(struct counter_baseline *baseline, const struct counters *counters,
                            struct mlpd_event *event, struct arena *arena)
{
	struct mlpd_counter_values *values = &event->counter_values;
	size_t count = baseline->all.count;

	if (++baseline->count != baseline->first_in_window || !count)
		return true;

	struct mlpd_counter_value *items =
		arena_alloc(arena, count + values->count, sizeof(*items));
	if (!items)
		return false;
	counter_baseline_get(baseline, counters, items);
	for (size_t i = 0; i < values->count; i++) {
		struct mlpd_counter_value own = values->items[i];
		uint64_t number = map_get(&baseline->all.by_key, own.index);

		if (number && counter_adds_up(counters_find(counters, own.index), &own))
			own.natural += items[number - 1].natural;
		items[number ? number - 1 : count++] = own;
	}
	for (size_t i = 0; i < count; i++)
		if (items[i].kind == MLPD_COUNTER_UINT)
			items[i].natural = (uint32_t)items[i].natural;
	values->items = items;
	values->count = count;
	return true;
}

void counter_baseline_free(struct counter_baseline *baseline)
{
	table_free(&baseline->all);
	intern_free(&baseline->text);
}

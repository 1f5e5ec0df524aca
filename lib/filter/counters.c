#include "filter/counters.h"

#include <stdlib.h>

static bool note_reading(struct carry *carry, struct mlpd_counter_value reading, uint64_t time_ns)
{
	struct carried *carried = table_get(&carry->all, reading.index, (struct carried){0});

	if (!carried)
		return false;
	carried->sum += reading.natural;
	if (time_ns < carried->latest_ns)
		return true;
	if (reading.kind == MLPD_COUNTER_STRING && reading.text &&
	    !(reading.text = intern_text(&carry->text, reading.text)))
		return false;
	carried->latest = reading;
	carried->latest_ns = time_ns;
	return true;
}

bool carry_note(struct carry *carry, const struct mlpd_event *event, uint64_t from_ns)
{
	carry->count++;
	if (event->time_ns >= from_ns && (!carry->heir || event->time_ns < carry->heir_ns)) {
		carry->heir = carry->count;
		carry->heir_ns = event->time_ns;
	}
	for (size_t i = 0; event->time_ns < from_ns && i < event->counter_values.count; i++)
		if (!note_reading(carry, event->counter_values.items[i], event->time_ns))
			return false;
	return true;
}

bool carry_apply(struct carry *carry, const struct counters *counters, struct mlpd_event *event,
                 struct arena *arena)
{
	struct mlpd_counter_values *values = &event->counter_values;
	size_t count = carry->all.count;

	if (++carry->count != carry->heir || !count)
		return true;

	/* Whether a counter's readings add up is known only now, since it can be described late. */
	struct mlpd_counter_value *items =
		arena_alloc(arena, count + values->count, sizeof(*items));
	if (!items)
		return false;
	for (size_t i = 0; i < count; i++) {
		items[i] = carry->all.items[i].latest;
		if (counter_adds_up(counters_find(counters, items[i].index), &items[i]))
			items[i].natural = carry->all.items[i].sum;
	}
	for (size_t i = 0; i < values->count; i++) {
		struct mlpd_counter_value own = values->items[i];
		uint64_t number = map_get(&carry->all.by_key, own.index);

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

void carry_free(struct carry *carry)
{
	table_free(&carry->all);
	intern_free(&carry->text);
}

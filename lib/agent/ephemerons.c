/* Walks the heap for the arrays behind ConditionalWeakTables. */
#include "agent/ephemerons.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/class.h>
#include <mono/metadata/mono-gc.h>
#include <string.h>

#include "agent/agent.h"

/* An element of a ConditionalWeakTable's array. An unused element has no value. */
struct ephemeron {
	uintptr_t key, value;
};

static bool is_table(MonoClass *klass)
{
	static MonoClass *known, *other;

	if (known || klass == other)
		return klass == known;
	if (strcmp(mono_class_get_name(klass), "Ephemeron[]") == 0 &&
	    mono_class_get_image(klass) == mono_get_corlib())
		known = klass;
	other = klass;
	return klass == known;
}

static int on_object(MonoObject *object, MonoClass *klass, uintptr_t size, uintptr_t count,
                     MonoObject **targets, uintptr_t *offsets, void *values)
{
	MonoArray *array = (MonoArray *)object;

	(void)count;
	(void)targets;
	(void)offsets;
	if (!size || !is_table(klass))
		return 0;

	const struct ephemeron *entry = mono_array_addr(array, struct ephemeron, 0);
	for (const struct ephemeron *end = entry + mono_array_length(array); entry < end; entry++)
		if (entry->key && entry->value && !addresses_add(values, entry->key, entry->value))
			agent.ring->dropped++;
	return 0;
}

void ephemerons_find(struct addresses *values)
{
	mono_gc_walk_heap(0, on_object, values);
}

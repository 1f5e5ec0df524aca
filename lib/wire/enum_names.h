/* The names that stand for enum values in JSON Lines and text. */
#ifndef WIRE_ENUM_NAMES_H
#define WIRE_ENUM_NAMES_H

#include <stdint.h>

struct enum_entry {
	uint32_t value;
	const char *text; /* NULL ends a list */
};

extern const struct enum_entry variant_names[], gc_phase_names[], handle_names[], clause_names[],
	monitor_names[], root_names[], root_source_names[], sample_names[], section_names[],
	counter_names[], unit_names[], variance_names[], helper_names[], sync_names[];

/* Returns NULL for a value that has no name. */
const char *enum_name(const struct enum_entry *table, uint32_t value);

/* Returns NULL if the table lacks the name. */
const struct enum_entry *enum_value(const struct enum_entry *table, const char *text);

#endif

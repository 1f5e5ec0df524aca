/* The names that stand for enum values in JSON Lines and text. */
#ifndef WIRE_ENUM_NAMES_H
#define WIRE_ENUM_NAMES_H

#include <stdint.h>

struct enum_entry {
	uint32_t value;
	const char *text; /* NULL ends a list */
};

extern const struct enum_entry words_variant[], words_gc_phase[], words_handle[], words_clause[],
	words_monitor[], words_root[], words_root_source[], words_sample[], words_section[],
	words_counter[], words_unit[], words_variance[], words_helper[], words_sync[];

/* Returns NULL for a value that has no name. */
const char *enum_name(const struct enum_entry *table, uint32_t value);

/* Returns NULL if the table lacks the name. */
const struct enum_entry *enum_value(const struct enum_entry *table, const char *text);

#endif

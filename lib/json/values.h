/*
 * Converts single JSON values to the types of event fields. Each function returns NULL on success,
 * or else the reason, worded as the rest of a sentence that begins with the key.
 */
#ifndef JSON_VALUES_H
#define JSON_VALUES_H

#include <jansson.h>

#include "base/arena.h"
#include "wire/enum_names.h"

extern const char values_no_memory[];

/* A whole number may also be a string, of decimal digits or of hex digits after "0x". */
const char *values_unsigned(const json_t *json, uint64_t *value);
const char *values_signed(const json_t *json, int64_t *value);

/* Accepts a number or, unless `table` is NULL, a name from the table. */
const char *values_choice(const json_t *json, const struct enum_entry *table, uint64_t *value);

const char *values_real(const json_t *json, double *value);

/* Copies a string, or the bytes in `hex` (may be NULL) if the string is still their rendering. */
const char *values_string(const json_t *json, const json_t *hex, struct arena *arena,
                          const char **value);

#endif

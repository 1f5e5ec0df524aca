/*
 * Builds, reads and prints a report's JSON document, from which text, comparisons and limits all
 * derive. Building cannot fail: all memory comes from jansson's allocator, which cli_start sets to
 * end the program when memory runs out.
 */
#ifndef REPORT_DOC_H
#define REPORT_DOC_H

#include <jansson.h>

#include "base/out.h"
#include "wire/enum_names.h"

/* Steals the reference to `value`, and returns it borrowed. With no key, appends to a list. */
json_t *doc_put(json_t *to, const char *key, json_t *value);

static inline json_t *doc_object(json_t *to, const char *key)
{
	return doc_put(to, key, json_object());
}

static inline json_t *doc_list(json_t *to, const char *key)
{
	return doc_put(to, key, json_array());
}

/* Returns the object's member. If that is missing, adds what `make` returns, such as json_array. */
static inline json_t *doc_member(json_t *object, const char *key, json_t *(*make)(void))
{
	json_t *member = json_object_get(object, key);

	return member ? member : doc_put(object, key, make());
}

static inline void doc_flag(json_t *to, const char *key, bool value)
{
	doc_put(to, key, json_boolean(value));
}

static inline void doc_signed(json_t *to, const char *key, int64_t value)
{
	doc_put(to, key, json_integer(value));
}

/* Clamps the value to INT64_MAX, the largest integer in jansson. */
static inline void doc_number(json_t *to, const char *key, uint64_t value)
{
	doc_signed(to, key, (int64_t)MIN(value, INT64_MAX));
}

/* Adds the number if `known`, else null. */
void doc_maybe(json_t *to, const char *key, bool known, uint64_t value);

/* Adds the text with unprintable characters escaped; NULL becomes null. */
void doc_text(json_t *to, const char *key, const char *text);

void doc_address(json_t *to, const char *key, uint64_t address);

/* Adds the name of the enum value, or "<unknown>". */
void doc_word(json_t *to, const char *key, const struct enum_entry *words, uint64_t value);

/* Stably sorts objects by the number at `key`, if given, largest first, and then by "name". */
void doc_rank(json_t *list, const char *key);

/*
 * As printf, but each conversion names a member of the object, as in "%(count)10d %(name)s". It may
 * have a width and a precision. The conversions are d for an integer, s for a text, p for an
 * address as printf's %p gives it, f for nanoseconds as seconds, and n for the length of a list.
 */
void doc_print(struct out *out, const json_t *object, const char *format);

/* A member that is missing or of another type reads as 0, "" or false. */
static inline int64_t signed_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static inline uint64_t number_at(const json_t *object, const char *key)
{
	return (uint64_t)signed_at(object, key);
}

static inline double seconds_at(const json_t *object, const char *key)
{
	return (double)signed_at(object, key) / 1e9;
}

static inline const char *text_of(const json_t *string)
{
	return json_is_string(string) ? json_string_value(string) : "";
}

static inline const char *text_at(const json_t *object, const char *key)
{
	return text_of(json_object_get(object, key));
}

static inline bool flag_at(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/* Whether the member exists and is not null. */
static inline bool knows(const json_t *object, const char *key)
{
	return json_object_get(object, key) && !json_is_null(json_object_get(object, key));
}

static inline size_t length_at(const json_t *object, const char *key)
{
	return json_array_size(json_object_get(object, key));
}

/* Loops with `item` over the list at `key`: over the first `most` elements, or over all. */
#define doc_each_top(item, object, key, most) \
	for (size_t item##_index = 0, item##_more = 1; item##_more; item##_more = 0) \
		for (json_t *item##_list = json_object_get(object, key), *(item); \
		     item##_index < (most) && \
		     ((item) = json_array_get(item##_list, item##_index)); \
		     item##_index++)
#define doc_each(item, object, key) doc_each_top(item, object, key, SIZE_MAX)

#endif

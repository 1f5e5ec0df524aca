/*
 * Builds and reads a report's JSON document, from which text, comparisons and limits all derive.
 * The functions that add to it set `doc->failed` when memory runs out, and accept a NULL container.
 */
#ifndef REPORT_DOC_H
#define REPORT_DOC_H

#include <jansson.h>

#include "base/out.h"
#include "wire/enum_names.h"

/* All zero is ready. */
struct doc {
	bool failed;
	struct out text;
};

/* Steals the reference to `value`, and returns it borrowed. With no key, appends to a list. */
json_t *doc_put(struct doc *doc, json_t *to, const char *key, json_t *value);

static inline json_t *doc_object(struct doc *doc, json_t *to, const char *key)
{
	return doc_put(doc, to, key, json_object());
}

static inline json_t *doc_list(struct doc *doc, json_t *to, const char *key)
{
	return doc_put(doc, to, key, json_array());
}

static inline void doc_flag(struct doc *doc, json_t *to, const char *key, bool value)
{
	doc_put(doc, to, key, json_boolean(value));
}

static inline void doc_signed(struct doc *doc, json_t *to, const char *key, int64_t value)
{
	doc_put(doc, to, key, json_integer(value));
}

/* Clamps the value to INT64_MAX, the largest integer in jansson. */
static inline void doc_number(struct doc *doc, json_t *to, const char *key, uint64_t value)
{
	doc_signed(doc, to, key, value > INT64_MAX ? INT64_MAX : (int64_t)value);
}

/* Adds the number if `known`, else null. */
void doc_maybe(struct doc *doc, json_t *to, const char *key, bool known, uint64_t value);

/* Adds the text with unprintable characters escaped; NULL becomes null. */
void doc_text(struct doc *doc, json_t *to, const char *key, const char *text);

void doc_address(struct doc *doc, json_t *to, const char *key, uint64_t address);

/* Adds the name of the enum value, or "<unknown>". */
void doc_word(struct doc *doc, json_t *to, const char *key, const struct enum_entry *words,
              uint64_t value);

/* Creates *list on first use, to be filled before it joins the document. Its owner frees it. */
static inline json_t *doc_kept_list(json_t **list)
{
	return *list ? *list : (*list = json_array());
}

static inline json_t *doc_share(struct doc *doc, json_t *to, const char *key, json_t **list)
{
	return doc_put(doc, to, key, json_incref(doc_kept_list(list)));
}

/* Stably sorts objects by the number at `key`, if given, largest first, and then by "name". */
void doc_rank(struct doc *doc, json_t *list, const char *key);

void doc_free(struct doc *doc);

/* A member that is missing or of another type reads as 0, "" or false. */
static inline int64_t signed_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static inline uint64_t number_at(const json_t *object, const char *key)
{
	return (uint64_t)signed_at(object, key);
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

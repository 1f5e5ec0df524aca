/* Adds text to a report's JSON document, and sorts its lists. */
#include "report/doc.h"

#include <stdlib.h>

struct ranked {
	json_t *item;
	int64_t number;
	const char *name;
	size_t order;
};

json_t *doc_put(struct doc *doc, json_t *to, const char *key, json_t *value)
{
	if ((key ? json_object_set_new_nocheck(to, key, value)
	         : json_array_append_new(to, value)) == 0)
		return value;
	doc->failed = true;
	return NULL;
}

void doc_maybe(struct doc *doc, json_t *to, const char *key, bool known, uint64_t value)
{
	if (known)
		doc_number(doc, to, key, value);
	else
		doc_put(doc, to, key, json_null());
}

static void put_text(struct doc *doc, json_t *to, const char *key)
{
	doc_put(doc, to, key, json_string_nocheck(out_string(&doc->text)));
	doc->failed |= doc->text.errnum != 0;
	doc->text.length = 0;
}

void doc_text(struct doc *doc, json_t *to, const char *key, const char *text)
{
	if (!text) {
		doc_put(doc, to, key, json_null());
		return;
	}
	out_printable(&doc->text, text);
	put_text(doc, to, key);
}

void doc_address(struct doc *doc, json_t *to, const char *key, uint64_t address)
{
	out_hex(&doc->text, address);
	put_text(doc, to, key);
}

void doc_word(struct doc *doc, json_t *to, const char *key, const struct enum_entry *words,
              uint64_t value)
{
	const char *word = enum_name(words, (uint32_t)value);

	doc_text(doc, to, key, word ? word : "<unknown>");
}

static int by_rank(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->number != b->number)
		return COMPARE(b->number, a->number);

	int order = strcmp(a->name, b->name);
	return order ? order : COMPARE(a->order, b->order);
}

void doc_rank(struct doc *doc, json_t *list, const char *key)
{
	size_t count = json_array_size(list);
	struct ranked *all = calloc(count + 1, sizeof(*all));

	doc->failed |= !all;
	if (!all)
		return;
	for (size_t i = 0; i < count; i++) {
		json_t *item = json_incref(json_array_get(list, i));

		all[i] = (struct ranked){item, key ? signed_at(item, key) : 0,
		                         text_at(item, "name"), i};
	}
	qsort(all, count, sizeof(*all), by_rank);
	for (size_t i = 0; i < count; i++)
		json_array_set_new(list, i, all[i].item);
	free(all);
}

void doc_free(struct doc *doc)
{
	out_free(&doc->text);
}

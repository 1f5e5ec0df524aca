/* Adds text to a report's JSON document, sorts its lists, and prints its members. */
#include "report/doc.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/utf8.h"

#define MAX_KEY_BYTES 32

struct ranked {
	json_t *item;
	int64_t number;
	const char *name;
	size_t order;
};

/* Scratch memory comes from jansson's allocator too, so this function never returns NULL. */
static void *allocate(size_t size)
{
	json_malloc_t allocator;

	json_get_alloc_funcs(&allocator, NULL);
	return allocator(size);
}

json_t *doc_put(json_t *to, const char *key, json_t *value)
{
	if (key)
		json_object_set_new_nocheck(to, key, value);
	else
		json_array_append_new(to, value);
	return value;
}

void doc_maybe(json_t *to, const char *key, bool known, uint64_t value)
{
	if (known)
		doc_number(to, key, value);
	else
		doc_put(to, key, json_null());
}

void doc_text(json_t *to, const char *key, const char *text)
{
	if (!text) {
		doc_put(to, key, json_null());
	} else if (!text[out_plain_length(text)]) {
		doc_put(to, key, json_string_nocheck(text));
	} else {
		/* The buffer never has to grow, even if every byte is replaced. */
		size_t capacity = (strlen(text) + 1) * strlen(UTF8_REPLACEMENT);
		struct out printable = {.data = allocate(capacity), .capacity = capacity};

		out_printable(&printable, text);
		doc_put(to, key, json_string_nocheck(out_string(&printable)));
		out_free(&printable);
	}
}

void doc_address(json_t *to, const char *key, uint64_t address)
{
	char text[DIGITS_ROOM];

	doc_put(to, key, json_stringn_nocheck(text, (size_t)(digits_hex(text, address) - text)));
}

void doc_word(json_t *to, const char *key, const struct enum_entry *words, uint64_t value)
{
	const char *word = enum_name(words, (uint32_t)value);

	doc_text(to, key, word ? word : "<unknown>");
}

static int by_rank(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->number != b->number)
		return COMPARE(b->number, a->number);

	int order = strcmp(a->name, b->name);
	return order ? order : COMPARE(a->order, b->order);
}

void doc_rank(json_t *list, const char *key)
{
	size_t count = json_array_size(list);
	struct ranked *all = allocate((count + 1) * sizeof(*all));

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

/* Prints the member for a conversion such as "%(key)10.6f", and returns the text that follows. */
static const char *print_member(struct out *out, const json_t *object, const char *conversion)
{
	const char *name = conversion + strlen("%("), *close = strchr(name, ')');
	char key[MAX_KEY_BYTES] = "", *letter;
	int width = (int)strtol(close + 1, &letter, 10);
	int precision = *letter == '.' ? (int)strtol(letter + 1, &letter, 10) : -1;

	memcpy(key, name, MIN((size_t)(close - name), sizeof(key) - 1));
	if (*letter == 'd' && !width)
		out_signed(out, signed_at(object, key));
	else if (*letter == 'd')
		out_format(out, "%*" PRId64, width, signed_at(object, key));
	else if (*letter == 'f')
		out_format(out, "%*.*f", width, precision, seconds_at(object, key));
	else if (*letter == 'n')
		out_format(out, "%*zu", width, length_at(object, key));
	else if (*letter == 'p' && strcmp(text_at(object, key), "0x0") == 0)
		out_format(out, "%*s", width, "(nil)");
	else if (width)
		out_format(out, "%*s", width, text_at(object, key));
	else
		out_text(out, text_at(object, key));
	return letter + 1;
}

void doc_print(struct out *out, const json_t *object, const char *format)
{
	for (const char *conversion; (conversion = strstr(format, "%("));) {
		out_bytes(out, format, (size_t)(conversion - format));
		format = print_member(out, object, conversion);
	}
	out_text(out, format);
}

/* Parses names into segments, and holds the table of the compilers' tags. */
#include "runtime/type_path.h"

#include <stdlib.h>

#include "base/compiler.h"

#define MAX_ARITY 64

/* Returns what follows the bracket that closes the one at the text's start, or NULL. */
static const char *skip_brackets(struct slice text)
{
	size_t open = 0;

	for (const char *c = text.start; c < text.end; c++) {
		if (*c == '<' || *c == '[')
			open++;
		else if ((*c == '>' || *c == ']') && --open == 0)
			return c + 1;
	}
	return NULL;
}

struct slice slice_take_item(struct slice *list)
{
	struct slice item = {list->start, list->start};

	while (item.end < list->end && *item.end != ',') {
		const char *after = *item.end == '<' || *item.end == '['
		                            ? skip_brackets((struct slice){item.end, list->end})
		                            : item.end + 1;

		item.end = after ? after : list->end;
	}
	list->start = item.end < list->end ? item.end + 1 : item.end;
	while (list->start < list->end && *list->start == ' ')
		list->start++;
	return item;
}

/* Returns what follows the segment, or NULL. A constructor's name begins with a dot. */
static const char *parse_segment(struct slice text, struct segment *segment)
{
	const char *c = text.start;

	if (c < text.end && *c == '<')
		c = skip_brackets(text);
	else if (slice_is(text, ".ctor") || slice_is(text, ".cctor"))
		c++;
	while (c && c < text.end && !strchr("./`<>[]&*(), :", *c))
		c++;
	if (!c || c == text.start)
		return NULL;
	segment->name = (struct slice){text.start, c};
	if (c < text.end && *c == '`')
		for (c++; c < text.end && *c >= '0' && *c <= '9' && segment->arity < MAX_ARITY; c++)
			segment->arity = 10 * segment->arity + (size_t)(*c - '0');
	segment->arguments = (struct slice){c, c};
	if (c == text.end || *c != '<')
		return c;

	const char *after = skip_brackets((struct slice){c, text.end});
	if (after)
		segment->arguments = (struct slice){c + 1, after - 1};
	return after;
}

bool type_path_parse(struct slice text, struct type_path *path)
{
	const char *c = text.start;
	bool is_nested = false;

	for (path->count = 0;; is_nested = *c++ == '/') {
		if (path->count == TYPE_PATH_SEGMENTS)
			return false;

		struct segment *segment = &path->segments[path->count++];
		*segment = (struct segment){.is_nested = is_nested};
		c = parse_segment((struct slice){c, text.end}, segment);
		if (!c)
			return false;
		if (c == text.end || (*c != '.' && *c != '/'))
			break;
	}
	path->suffix = (struct slice){c, text.end};
	while (c < text.end && strchr("[],&*", *c))
		c++;
	return c == text.end;
}

/* A generated name is "<ORIGIN>", a tag and a number. */
struct generated type_path_decode(struct slice name)
{
	/* The first tag that fits decides. */
	static const struct {
		const char *tag;
		enum generated_kind kind;
	} tags[] = {
		{"__Finally", NOT_GENERATED},
		{"m__Finally", NOT_GENERATED},
		{"m__", GENERATED_LAMBDA},
		{"b__", GENERATED_LAMBDA},
		{"c__AnonStorey", GENERATED_CLOSURE},
		{"c__DisplayClass", GENERATED_CLOSURE},
		{"__AnonType", GENERATED_ANONYMOUS_TYPE},
		{"f__AnonymousType", GENERATED_ANONYMOUS_TYPE},
		{"c__async", GENERATED_ASYNC},
		{"d", GENERATED_STATE_MACHINE},
		{"c__Iterator", GENERATED_ITERATOR},
		{"c", GENERATED_CLOSURE},
		{"g__", GENERATED_LOCAL_FUNCTION},
	};
	struct slice tag = {slice_begins(name, "<") ? skip_brackets(name) : NULL, name.end};
	struct generated generated = {.kind = NOT_GENERATED};

	for (size_t i = 0; tag.start && i < COUNT_OF(tags); i++) {
		if (!slice_begins(tag, tags[i].tag))
			continue;

		const char *bar = memchr(tag.start, '|', slice_length(tag));
		generated.kind = tags[i].kind;
		generated.origin = (struct slice){name.start + 1, tag.start - 1};
		generated.local =
			(struct slice){tag.start + strlen(tags[i].tag), bar ? bar : tag.end};
		break;
	}
	return generated;
}

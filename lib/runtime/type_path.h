/*
 * Splits the name of a type or a member into its segments, as in "Space.Outer`1/Inner<int>", and
 * decodes the names that the compilers mcs and Roslyn give to the code that they generate.
 */
#ifndef RUNTIME_TYPE_PATH_H
#define RUNTIME_TYPE_PATH_H

#include <stdbool.h>
#include <string.h>

#define TYPE_PATH_SEGMENTS 24

/* A part of a longer text. */
struct slice {
	const char *start, *end;
};

static inline size_t slice_length(struct slice slice)
{
	return (size_t)(slice.end - slice.start);
}

static inline bool slice_begins(struct slice slice, const char *prefix)
{
	return slice_length(slice) >= strlen(prefix) &&
	       memcmp(slice.start, prefix, strlen(prefix)) == 0;
}

static inline bool slice_is(struct slice slice, const char *text)
{
	return slice_length(slice) == strlen(text) && slice_begins(slice, text);
}

/* Removes the first item from a list with commas, and returns it. Empty at the list's end. */
struct slice slice_take_item(struct slice *list);

struct segment {
	struct slice name;
	struct slice arguments; /* between the angle brackets */
	size_t arity;           /* the number after a backquote, or 0 */
	bool is_nested;         /* the segment follows a slash */
};

struct type_path {
	struct segment segments[TYPE_PATH_SEGMENTS];
	size_t count;
	struct slice suffix; /* such as "[]" or "&" */
};

/* False if the text is not the name of a type or member, or has too many segments. */
bool type_path_parse(struct slice text, struct type_path *path);

enum generated_kind {
	NOT_GENERATED,
	GENERATED_LAMBDA,
	GENERATED_LOCAL_FUNCTION,
	GENERATED_CLOSURE,
	GENERATED_ASYNC,
	GENERATED_ITERATOR,
	GENERATED_STATE_MACHINE, /* Roslyn names async methods and iterators alike */
	GENERATED_ANONYMOUS_TYPE
};

struct generated {
	enum generated_kind kind;
	struct slice origin; /* what the code comes from, which may be generated too, or empty */
	struct slice local;  /* the name of a local function */
};

/* Decodes the name of a segment, such as "<Render>d__5". */
struct generated type_path_decode(struct slice name);

#endif

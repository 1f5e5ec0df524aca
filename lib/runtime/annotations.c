/* The one table, reader and writer of annotations. */
#include "runtime/annotations.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/digits.h"

#define PREFIX "mlpd:"

/* After the name come hexadecimal numbers with commas between them, then a space and the text. */
static const struct syntax {
	const char *name;
	size_t numbers;
	bool has_text;
} syntaxes[] = {
	[ANNOTATION_FROM] = {"from=", 1, false},
	[ANNOTATION_TO] = {"to=", 1, false},
	[ANNOTATION_IDLE] = {"idle=", 1, false},
	[ANNOTATION_DROPPED] = {"dropped=", 1, false},
	[ANNOTATION_PEAK] = {"peak=", 1, false},
	[ANNOTATION_WITHOUT] = {"without=", 1, false},
	[ANNOTATION_AGAIN] = {"again", 0, false},
	[ANNOTATION_TOGGLE] = {"toggle=", 1, false},
	[ANNOTATION_PARTIAL] = {"partial", 0, false},
	[ANNOTATION_LINE] = {"line=", 4, true},
	[ANNOTATION_SOURCE] = {"source=", 0, true},
	[ANNOTATION_SYMBOLS] = {"symbols=", 1, true},
	[ANNOTATION_COMPILING] = {"compiling=", 2, false},
	[ANNOTATION_THROWN] = {"thrown=", 2, false},
	[ANNOTATION_FIELD] = {"field=", 3, true},
	[ANNOTATION_DELEGATE] = {"delegate=", 2, true},
	[ANNOTATION_STATIC] = {"static=", 1, true},
	[ANNOTATION_THREAD_STATIC] = {"thread-static=", 3, true},
	[ANNOTATION_BEGIN] = {"begin=", 3, true},
	[ANNOTATION_END] = {"end=", 2, false},
	[ANNOTATION_WORK] = {"work=", 2, false},
	[ANNOTATION_MARK] = {"mark=", 1, true},
	[ANNOTATION_PART] = {"part=", 1, false},
	[ANNOTATION_RESUME] = {"resume", 0, false},
	[ANNOTATION_CONTINUED] = {"continued", 0, false},
};

_Static_assert(COUNT_OF(syntaxes) == ANNOTATION_KINDS, "each annotation has a syntax");

/* A number that is missing reads as 0, and a text that is missing as "". */
static struct annotation read_values(enum annotation_kind kind, const char *rest)
{
	struct annotation annotation = {.kind = kind, .numbers = {0}};

	for (size_t i = 0; i < syntaxes[kind].numbers; i++) {
		char *end;

		annotation.numbers[i] = strtoull(rest, &end, 16);
		rest = *end == ',' || *end == ' ' ? end + 1 : end;
	}
	annotation.text = rest;
	return annotation;
}

struct annotation annotation_read(const struct mlpd_event *event)
{
	if (event->kind != MLPD_SYMBOL || event->symbol.address ||
	    strncmp(event->symbol.name, PREFIX, strlen(PREFIX)) != 0)
		return (struct annotation){.kind = ANNOTATION_NONE};

	const char *name = event->symbol.name + strlen(PREFIX);
	for (enum annotation_kind kind = ANNOTATION_FROM; kind < ANNOTATION_KINDS; kind++) {
		const char *wanted = syntaxes[kind].name;

		if (*name == *wanted && strncmp(name, wanted, strlen(wanted)) == 0)
			return read_values(kind, name + strlen(wanted));
	}
	return (struct annotation){.kind = ANNOTATION_NONE};
}

void annotation_format(struct mlpd_event *event, const struct annotation *annotation,
                       char room[static ANNOTATION_BYTES])
{
	const struct syntax *syntax = &syntaxes[annotation->kind];
	char *end = stpcpy(stpcpy(room, PREFIX), syntax->name);

	for (size_t i = 0; i < syntax->numbers; i++)
		end = digits_hex(stpcpy(end, i ? "," : ""), annotation->numbers[i]);
	if (syntax->has_text)
		end = mempcpy(stpcpy(end, syntax->numbers ? " " : ""), annotation->text,
		              strnlen(annotation->text, ANNOTATION_MAX_TEXT));
	*end = '\0';
	event->kind = MLPD_SYMBOL;
	event->symbol = (struct mlpd_symbol){.name = room};
}

bool annotation_write(struct mlpd_event *event, struct annotation annotation, struct arena *arena)
{
	char room[ANNOTATION_BYTES];

	annotation_format(event, &annotation, room);
	event->symbol.name = arena_copy(arena, room, strlen(room));
	return event->symbol.name;
}

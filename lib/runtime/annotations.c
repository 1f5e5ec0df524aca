/* The one table, reader and writer of annotations. */
#include "runtime/annotations.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

/* A hexadecimal value follows each prefix that ends in "=". */
static const char *const prefixes[] = {
	[ANNOTATION_FROM] = "mlpd:from=",  [ANNOTATION_TO] = "mlpd:to=",
	[ANNOTATION_IDLE] = "mlpd:idle=",  [ANNOTATION_DROPPED] = "mlpd:dropped=",
	[ANNOTATION_PEAK] = "mlpd:peak=",  [ANNOTATION_WITHOUT] = "mlpd:without=",
	[ANNOTATION_AGAIN] = "mlpd:again",
};

_Static_assert(COUNT_OF(prefixes) == ANNOTATION_KINDS, "each annotation has a prefix");

struct annotation annotation_read(const struct mlpd_event *event)
{
	if (event->kind != MLPD_SYMBOL || event->symbol.address)
		return (struct annotation){ANNOTATION_NONE, 0};
	for (enum annotation_kind kind = ANNOTATION_FROM; kind < COUNT_OF(prefixes); kind++) {
		size_t length = strlen(prefixes[kind]);

		if (strncmp(event->symbol.name, prefixes[kind], length) == 0)
			return (struct annotation){kind,
			                           strtoull(event->symbol.name + length, NULL, 16)};
	}
	return (struct annotation){ANNOTATION_NONE, 0};
}

bool annotation_write(struct mlpd_event *event, struct annotation annotation, struct arena *arena)
{
	const char *name = prefixes[annotation.kind];
	char text[40];

	if (strchr(name, '=')) {
		snprintf(text, sizeof(text), "%s0x%" PRIx64, name, annotation.value);
		name = arena_copy(arena, text, strlen(text));
	}
	event->kind = MLPD_SYMBOL;
	event->symbol = (struct mlpd_symbol){.name = name};
	return name;
}

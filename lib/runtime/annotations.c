#include "runtime/annotations.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

static const char *const prefixes[] = {
	[MARK_FROM] = "mlpd:from=",  [MARK_TO] = "mlpd:to=",
	[MARK_IDLE] = "mlpd:idle=",  [MARK_DROPPED] = "mlpd:dropped=",
	[MARK_PEAK] = "mlpd:peak=",  [MARK_WITHOUT] = "mlpd:without=",
	[MARK_AGAIN] = "mlpd:again",
};

struct mark mark_read(const struct mlpd_event *event)
{
	if (event->kind != MLPD_SYMBOL || event->symbol.address)
		return (struct mark){MARK_NONE, 0};
	for (enum mark_kind kind = MARK_FROM; kind < COUNT_OF(prefixes); kind++) {
		size_t length = strlen(prefixes[kind]);

		if (strncmp(event->symbol.name, prefixes[kind], length) == 0)
			return (struct mark){kind, strtoull(event->symbol.name + length, NULL, 16)};
	}
	return (struct mark){MARK_NONE, 0};
}

bool mark_write(struct mlpd_event *event, struct mark mark, struct arena *arena)
{
	const char *name = prefixes[mark.kind];
	char text[40];

	if (mark.kind != MARK_AGAIN) {
		snprintf(text, sizeof(text), "%s0x%" PRIx64, name, mark.value);
		name = arena_copy(arena, text, strlen(text));
	}
	event->kind = MLPD_SYMBOL;
	event->symbol = (struct mlpd_symbol){.name = name};
	return name;
}

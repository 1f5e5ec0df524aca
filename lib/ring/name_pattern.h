/* The placeholders in the name of a recording's output, such as app-%t.mlpd. */
#ifndef RING_NAME_PATTERN_H
#define RING_NAME_PATTERN_H

#include <sys/types.h>

#include "base/out.h"

struct name_values {
	pid_t pid;            /* for %p */
	uint64_t number;      /* for %n; with 0, %n is no placeholder */
	const char *wildcard; /* if set, it stands for every placeholder */
};

/* Appends the name. %t is the present time in UTC, and %% a percent sign. */
void name_pattern_expand(const char *pattern, struct name_values values, struct out *name);

/* Whether the pattern has the placeholder with this letter. */
bool name_pattern_has(const char *pattern, char letter);

#endif

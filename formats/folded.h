/* Folded stacks, as flamegraph.pl reads them: "root;caller;leaf weight". */
#ifndef FORMATS_FOLDED_H
#define FORMATS_FOLDED_H

#include "profile/view.h"

/* The profile's `spell`. The format has no escapes, so what would break a line is replaced. */
void folded_spell(struct out *out, const char *text);

/* Writes the stacks that have a weight, in byte order. With a base, its weight comes first. */
int folded_write(const struct view *view, struct out *out, struct mlpd_error *error);

#endif

/* Folded stacks, as flamegraph.pl reads them: "root;caller;leaf weight". */
#ifndef FORMATS_FOLDED_H
#define FORMATS_FOLDED_H

#include "trace/profile.h"

/* The profile's `spell`. The format has no escapes, so what would break a line is replaced. */
void folded_spell(struct out *out, const char *text);

/* Writes the stacks that have a weight, in byte order. With `reverse`, each begins at its leaf. */
int folded_write(const struct profile *profile, bool reverse, struct out *out,
                 struct mlpd_error *error);

#endif

/* Folded stacks, as flamegraph.pl reads them: "root;caller;leaf weight". */
#ifndef FORMATS_FOLDED_H
#define FORMATS_FOLDED_H

#include "profile/view.h"

/* Escapes a label for the profile. The format has no escapes, so unsafe bytes are replaced. */
void folded_escape(struct out *out, const char *text);

/* Writes the stacks that have a weight, in byte order. A base's weight comes first on a line. */
int folded_write(const struct view *view, struct out *out, struct mlpd_error *error);

#endif

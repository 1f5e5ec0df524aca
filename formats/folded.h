/* Folded stacks, as flamegraph.pl reads them: "root;caller;leaf weight". */
#ifndef FORMATS_FOLDED_H
#define FORMATS_FOLDED_H

#include "profile/view.h"

/* Writes the stacks that have a weight, in byte order. A base's weight comes first on a line. */
int folded_write(struct view *view, struct out *out, struct mlpd_error *error);

#endif

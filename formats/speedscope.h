/* speedscope's own JSON format, with a profile for each thread. */
#ifndef FORMATS_SPEEDSCOPE_H
#define FORMATS_SPEEDSCOPE_H

#include "profile/view.h"

/* The view's profile must have been built with `by_thread`. The format cannot show a base. */
int speedscope_write(struct view *view, struct out *out, struct mlpd_error *error);

#endif

/* Compares two profiles, whose stacks are matched by the names of their frames. */
#ifndef PROFILE_DIFF_H
#define PROFILE_DIFF_H

#include "profile/view.h"

/*
 * Makes `view` compare `profile` with `base`, which was built with the same options and weight and
 * may be freed afterwards. Stacks that only the base has join `profile`, with no weight.
 */
int diff_merge(struct view *view, struct profile *profile, const struct profile *base,
               struct mlpd_error *error);

/* Scales the base to exactly the total of the profile. */
int diff_normalize(struct view *view, struct mlpd_error *error);

void diff_free(struct view *view);

#endif

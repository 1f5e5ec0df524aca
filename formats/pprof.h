/* Writes a profile as the profile.proto message that pprof reads. */
#ifndef FORMATS_PPROF_H
#define FORMATS_PPROF_H

#include "profile/profile.h"

/*
 * Writes the message, uncompressed. The profile must have a weight and be built with `by_thread`.
 * With `damaged`, a comment says that the profile lacks a part of the input.
 */
int pprof_write(struct profile *profile, bool damaged, struct out *out, struct mlpd_error *error);

#endif

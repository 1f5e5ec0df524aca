/* profile.proto, as pprof reads it. */
#ifndef FORMATS_PPROF_H
#define FORMATS_PPROF_H

#include "profile/profile.h"

/*
 * Writes the message, uncompressed. The profile must have a weight, and be gathered `by_thread`
 * and spelt by out_printable, since pprof prints names as they are. With `damaged`, a comment says
 * that it lacks a part of the input.
 */
int pprof_write(const struct profile *profile, bool damaged, struct out *out,
                struct mlpd_error *error);

#endif

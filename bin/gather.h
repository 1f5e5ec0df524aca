/* For the tools that show stacks: their options, and the reading of files into a profile. */
#ifndef BIN_GATHER_H
#define BIN_GATHER_H

#include "bin/cli.h"
#include "trace/profile.h"

/* The weight that --of names, or NULL without the option. Wrong usage ends the program. */
const struct weight *gather_weight(struct cli *cli, const char *name);

/* Adds the files up and tells what was left out. Ends the program if there is nothing to show. */
void gather_profile(struct cli *cli, const struct words *files,
                    const struct profile_options *options, struct profile *profile);

#endif

/* The options and the loading of a profile, for the tools that show stacks. */
#ifndef CLI_LOAD_PROFILE_H
#define CLI_LOAD_PROFILE_H

#include "cli/cli.h"
#include "profile/profile.h"

#define WEIGHT_HELP \
	"      --of WEIGHT    samples, sample-time, wait-time, call-time, calls,\n" \
	"                     alloc-bytes, -count, throws, lock-wait, live-bytes, -count,\n" \
	"                     native-bytes, -count, -leaked, -peak or -temporary;\n" \
	"                     by default the first that the trace has\n" \
	"      --snapshot N   the heap snapshot for live-*, from 0; by default the last\n"

/* The values of --of. */
extern const struct choices weight_choices;

/*
 * Parses the values of --of and --snapshot, which may be NULL. Wrong usage ends the program. With
 * `by_span`, the caller frees the patterns of the options' spans.
 */
void parse_profile_options(struct cli *cli, const char *weight, const char *snapshot,
                           struct profile_options *options);

/* A snapshot's number, or SNAPSHOTS_LAST for "last" and NULL. Wrong usage ends the program. */
size_t parse_snapshot_number(struct cli *cli, const char *option, const char *text);

/* Lists what a trace holds, such as "throws (--of throws), counters". The options are optional. */
const char *describe_contents(uint64_t kind_set, bool with_options, struct out *out);

/* Adds the files up and reports what was left out. An empty profile ends the program. */
void load_profile(struct cli *cli, const struct strvec *files,
                  const struct profile_options *options, struct profile *profile);

/* Loads the base of --diff as `profile` was loaded. Messages meanwhile begin with "--diff". */
void load_base_profile(struct cli *cli, const struct strvec *files, const struct profile *profile,
                       struct profile *base);

#endif

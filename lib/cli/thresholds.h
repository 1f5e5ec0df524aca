/* --fail-above and --list-metrics: limits on a tool's figures, for CI. */
#ifndef CLI_THRESHOLDS_H
#define CLI_THRESHOLDS_H

#include "cli/cli.h"
#include "trace/metric.h"

/* One NAME[:CLASS]=LIMIT. */
struct limit {
	const char *text; /* as typed */
	const struct metric *metric;
	char *klass; /* a pattern; NULL for all classes */
	enum {
		LIMIT_PLAIN,
		LIMIT_OVER_BASE,    /* +10MiB */
		LIMIT_SHARE_OF_BASE /* +5%; the amount is in millionths of the base */
	} kind;
	uint64_t amount;
};

/* `metrics` ends with a NULL name. */
struct choices limit_metric_names(const struct metric *metrics);

/* Reads the value of `option`. Wrong usage ends the program. The caller frees `klass`. */
struct limit limit_parse(struct cli *cli, const char *option, const struct metric *metrics,
                         const char *text);

struct thresholds {
	const struct metric *metrics;
	struct strvec words;
	bool list;
	struct option options[3];
	VEC(struct limit) limits;
};

/*
 * Measures the limit's metric, in the base if `of_base`. If the figure is missing, returns false
 * and writes to `why` what is missing and how to record it. Otherwise `why` may get a remark for
 * the result line.
 */
typedef bool thresholds_measure(void *context, const struct limit *limit, bool of_base,
                                uint64_t *value, struct out *why);

#define THRESHOLDS_HELP \
	"      --fail-above METRIC[:CLASS]=LIMIT\n" \
	"                     end with status 4 past a limit such as 10MiB, 16ms, or +5%\n" \
	"                     over the base; --list-metrics names them\n"

/* Returns the table of options that fill `thresholds` in. `metrics` ends with a NULL name. */
const struct option *thresholds_init(struct thresholds *thresholds, const struct metric *metrics);

/*
 * Reads the limits, after cli_start. `base_option` is what the user must add for a limit with a
 * "+", or NULL if there is a base. --list-metrics and wrong usage end the program.
 */
void thresholds_read(struct thresholds *thresholds, struct cli *cli, const char *base_option);

/*
 * Prints each figure and its result on standard error, and sets the status: 1 if a figure is
 * missing, else 4 if a limit was exceeded.
 */
void thresholds_check(const struct thresholds *thresholds, struct cli *cli,
                      thresholds_measure *measure, void *context);

void thresholds_free(struct thresholds *thresholds);

#endif

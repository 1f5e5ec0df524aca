/* How a long recording is stored: --rotate, --keep, --last and --trigger. */
#ifndef RECORD_RETENTION_H
#define RECORD_RETENTION_H

#include "cli/thresholds.h"

/* A time or a size. Both are 0 if the option was not given. */
struct extent {
	uint64_t ns, bytes;
};

enum trigger_metric {
	TRIGGER_PAUSE,
	TRIGGER_LATENCY
};

struct retention {
	struct extent rotate, keep;
	uint64_t last_ns;
	VEC(struct limit) triggers;
};

/* The options as they were written. */
struct retention_request {
	const char *rotate, *keep, *last;
	struct strvec triggers;
};

/* The choices of --trigger. */
struct choices retention_trigger_names(void);

/* Wrong usage ends the program. Frees the request. */
void retention_read(struct retention *retention, struct cli *cli,
                    struct retention_request *request);

enum trigger_metric retention_trigger_metric(const struct limit *trigger);

/* The option that makes the recording a series of files, or NULL. */
static inline const char *retention_option(const struct retention *retention)
{
	if (retention->last_ns)
		return "--last";
	return retention->rotate.ns || retention->rotate.bytes ? "--rotate" : NULL;
}

void retention_free(struct retention *retention);

#endif

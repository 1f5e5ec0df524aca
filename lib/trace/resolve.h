/* Answers a printer's questions about ids from the names of a process. */
#ifndef TRACE_RESOLVE_H
#define TRACE_RESOLVE_H

#include "trace/trace_index.h"

#define RESOLVER_RECENT_BITS 12

/* An answer, and the times for which it holds. */
struct recent_name {
	uint64_t id, first_ns, last_ns;
	struct name name;
	enum role role;
};

struct resolver {
	struct name_lookup lookup;
	struct trace_index index;
	bool surveyed; /* else it knows only the names that have gone by */
	size_t headers_seen;
	struct process *process;
	struct out text;
	struct recent_name *recent; /* only if surveyed */
};

/* With a feed, reads it once so that late names are known too, and rewinds it. */
int resolver_open(struct resolver *resolver, struct event_source *source, struct mlpd_error *error);

/* Call with each batch before it is printed. */
int resolver_advance(struct resolver *resolver, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error);

void resolver_free(struct resolver *resolver);

#endif

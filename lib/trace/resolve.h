/* Answers a printer's questions about ids from the names of a process. */
#ifndef TRACE_RESOLVE_H
#define TRACE_RESOLVE_H

#include "trace/trace_index.h"

#define RESOLVER_RECENT_BITS 12

/* A cached name, and the times for which the id has that name. */
struct recent_name {
	uint64_t id, first_ns, last_ns;
	struct name name;
	enum role role;
};

struct resolver {
	struct name_lookup lookup;
	struct trace_index index;
	bool knows_all_names; /* otherwise only those of the events so far */
	size_t headers_seen;
	struct process *process;
	bool csharp;                /* gives methods and classes their C# names */
	struct intern csharp_names; /* which `recent` can point to */
	bool out_of_memory;
	struct out text;
	struct recent_name *recent; /* a cache, only with `knows_all_names` */
};

/* A source is read once and rewound, so that late names are known too. It may be NULL. */
int resolver_open(struct resolver *resolver, struct event_source *source, struct mlpd_error *error);

/* Call with each batch before it is printed. */
int resolver_advance(struct resolver *resolver, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error);

void resolver_free(struct resolver *resolver);

#endif

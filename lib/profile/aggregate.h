/* Finds the stack of each event, and puts the event's weight on it. The inner half of profile.c. */
#ifndef PROFILE_AGGREGATE_H
#define PROFILE_AGGREGATE_H

#include "profile/live_objects.h"
#include "profile/profile.h"
#include "profile/stack_cache.h"
#include "profile/thread_roots.h"
#include "trace/callstack.h"
#include "trace/native_heap.h"
#include "trace/trace_index.h"

/* Set the first two and clear the rest. */
struct weigher {
	struct profile *profile;
	const struct survey *survey; /* of all events that it has been given, at least */
	size_t process_number;       /* in the survey */
	struct names *names;         /* NULL on a first pass */
	uint32_t process;            /* the node that all others go under */
	uint64_t alloc_mean;         /* of that process */
	struct live *live;           /* likewise, after weigher_begin_live */
	struct stacks stacks;
	struct holders holders;      /* with `by_thread`, of a first pass */
	struct memo backtraces;      /* their nodes, by the node that they go under */
	struct names *process_names; /* on a first pass too */
	struct ledger ledger;        /* its sites are nodes, counted from `process` */
};

/* Begins the process of that number in the survey, with empty stacks. */
int weigher_begin(struct weigher *weigher, size_t process, bool first_pass,
                  struct mlpd_error *error);

/* For MEASURE_LIVE, after weigher_begin on the second pass. */
int weigher_begin_live(struct weigher *weigher, struct live *live, struct mlpd_error *error);

int weigher_take(struct weigher *weigher, const struct mlpd_event *events, size_t count,
                 struct mlpd_error *error);

/* Call after the last event of each process, if it has been weighed. */
int weigher_end(struct weigher *weigher, struct mlpd_error *error);

/* Drops all but the first `count` nodes of the profile. Call weigher_begin before more events. */
void weigher_truncate(struct weigher *weigher, size_t count);

void weigher_free(struct weigher *weigher);

#endif

/* --trigger: watches the events of a recording for a pause or a span that is too long. */
#ifndef RECORD_TRIGGERS_H
#define RECORD_TRIGGERS_H

#include "record/retention.h"
#include "trace/callstack.h"
#include "trace/gc_cycles.h"
#include "trace/span_timer.h"

enum {
	NAMED_SPAN = 1,
	NAMED_METHOD = 2
};

/* A map's value for a trigger is 1 + its index. */
struct triggers {
	const struct retention *retention;
	struct gc_cycles cycles;
	struct map by_name;       /* the trigger plus 1, by the hash of a span's name */
	struct map by_method;     /* of the methods that have one */
	struct span_timer spans;  /* tagged with their triggers */
	struct callstacks stacks; /* followed only if a method has a trigger */
	struct map named; /* by a trigger's index, the NAMED_ bits of what has had its name */
	bool has_timed_call;
	/* The longest pause or span past its limit since the client last cleared these. */
	const struct limit *fired;
	uint64_t fired_ns;
};

void triggers_open(struct triggers *triggers, const struct retention *retention);

/* Call with every event. */
int triggers_add(struct triggers *triggers, const struct mlpd_event *event,
                 struct mlpd_error *error);

/* Call when no event is late. */
void triggers_settle(struct triggers *triggers);

/* Whether the trigger is on latency, and no span or recorded call has had its name. */
bool triggers_is_unmatched(const struct triggers *triggers, size_t index);

void triggers_free(struct triggers *triggers);

#endif

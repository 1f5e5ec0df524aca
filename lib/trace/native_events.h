/*
 * The native heap in a trace. MLPD has no events for malloc and free, so a block is an object of a
 * made-up class, and its free is the end of a finalizer that never started. See mlpd(5). This event
 * source gives those events kinds of their own, so that no analysis takes them for managed events.
 */
#ifndef TRACE_NATIVE_EVENTS_H
#define TRACE_NATIVE_EVENTS_H

#include "base/map.h"
#include "base/vec.h"
#include "runtime/annotations.h"
#include "trace/event_source.h"
#include "wire/kind_count.h"

#define KINDS_NATIVE (KIND_BIT(KIND_MALLOC) | KIND_BIT(KIND_FREE))

struct native_source {
	struct event_source source;
	struct event_source *upstream;
	VEC(struct mlpd_event) events;
	uint64_t klass, vtable; /* 0 until the process names them */
	struct map finalizing;  /* the threads that are in a finalizer */
};

/* The source, with KIND_MALLOC and KIND_FREE. */
void native_source_open(struct native_source *native, struct event_source *upstream);

/* The source with those kinds turned back, for writing. */
void native_source_open_plain(struct native_source *native, struct event_source *upstream);

void native_source_free(struct native_source *native);

/* The kind that such an event has in a file. */
static inline uint32_t native_plain_kind(uint32_t kind)
{
	return kind == KIND_MALLOC ? MLPD_ALLOC : kind == KIND_FREE ? MLPD_FINALIZE_END : kind;
}

#endif

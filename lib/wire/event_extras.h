/*
 * What the MLPD decoder tells the library's own analyses, in words of an event that no kind uses.
 * Events from JSON Lines have zeros there. Events from a caller of the library may have anything.
 */
#ifndef WIRE_EVENT_EXTRAS_H
#define WIRE_EVENT_EXTRAS_H

#include "mlpd.h"

#define EXTRAS_LAST_WORD 8

/* Among the events of one reader, backtraces with the same id are equal. The id 0 tells nothing. */
static inline uint64_t event_stack_id(const struct mlpd_event *event)
{
	return event->flags & MLPD_HAS_STACK ? event->reserved[EXTRAS_LAST_WORD] : 0;
}

/* Whoever gives an event a backtrace must set the id too. */
static inline void event_set_stack_id(struct mlpd_event *event, uint64_t id)
{
	event->reserved[EXTRAS_LAST_WORD] = id;
}

#endif

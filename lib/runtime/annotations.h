/*
 * What the agent or a filter must tell later readers and MLPD has no event for. A mark is a symbol
 * at address 0, which other readers never hit. See mlpd(5).
 */
#ifndef RUNTIME_ANNOTATIONS_H
#define RUNTIME_ANNOTATIONS_H

#include <stdbool.h>

#include "base/arena.h"
#include "mlpd.h"

#define NATIVE_CLASS "[native] malloc"

/*
 * A free of this address tells that the thread made allocations there which the trace leaves out.
 */
#define NATIVE_UNSEEN 0

enum annotation_kind {
	ANNOTATION_NONE,
	ANNOTATION_FROM,    /* events before this time are there only as names */
	ANNOTATION_TO,      /* the same from this time on */
	ANNOTATION_IDLE,    /* samples at this address are of threads that wait */
	ANNOTATION_DROPPED, /* the agent had no room for this many more events */
	ANNOTATION_PEAK,    /* the whole native heap was at its highest at this time */
	ANNOTATION_WITHOUT, /* a filter has dropped these kinds of event, as KIND_BITs */
	ANNOTATION_AGAIN /* the thread's open frames are context, and their enters were no calls */
};

struct annotation {
	enum annotation_kind kind;
	uint64_t value;
};

/* ANNOTATION_NONE for any other event. */
struct annotation annotation_read(const struct mlpd_event *event);

/* Makes the event a mark, with its time and thread as they are. False when memory runs out. */
bool annotation_write(struct mlpd_event *event, struct annotation annotation, struct arena *arena);

#endif

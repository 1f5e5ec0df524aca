/*
 * Annotations: facts that the agent or a filter passes on to later readers, and that MLPD has no
 * field for. See ANNOTATIONS in mlpd(5).
 */
#ifndef RUNTIME_ANNOTATIONS_H
#define RUNTIME_ANNOTATIONS_H

#include <stdbool.h>

#include "base/arena.h"
#include "mlpd.h"

/* A native block is an object of this class. */
#define NATIVE_CLASS "[native] malloc"

/* A free of this address stands for allocations of the thread that the trace leaves out. */
#define NATIVE_UNSEEN 0

/* Each is stored as a symbol at address 0. A new kind needs a row in annotations.c. */
enum annotation_kind {
	ANNOTATION_NONE,
	ANNOTATION_FROM,    /* events before this time are there only as names */
	ANNOTATION_TO,      /* events from this time on are there only as names */
	ANNOTATION_IDLE,    /* samples at this address are of threads that wait */
	ANNOTATION_DROPPED, /* the agent had no room for this many more events */
	ANNOTATION_PEAK,    /* the whole native heap was at its highest at this time */
	ANNOTATION_WITHOUT, /* a filter has dropped these kinds of event, as KIND_BITs */
	ANNOTATION_AGAIN,   /* the thread's open frames are context, not new calls */
	ANNOTATION_KINDS
};

struct annotation {
	enum annotation_kind kind;
	uint64_t value;
};

/* The kind is ANNOTATION_NONE for an event that is no annotation. */
struct annotation annotation_read(const struct mlpd_event *event);

/* Makes the event an annotation, and keeps its time and thread. False when memory runs out. */
bool annotation_write(struct mlpd_event *event, struct annotation annotation, struct arena *arena);

#endif

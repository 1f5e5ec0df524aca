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

#define ANNOTATION_MAX_NUMBERS 4
#define ANNOTATION_MAX_TEXT 1023

/* The size of the longest annotation, with its NUL. */
#define ANNOTATION_BYTES (ANNOTATION_MAX_TEXT + 128)

/* Each is stored as a symbol at address 0. A new kind needs a row in annotations.c. */
enum annotation_kind {
	ANNOTATION_NONE,
	ANNOTATION_FROM,      /* events before this time are there only as names */
	ANNOTATION_TO,        /* events from this time on are there only as names */
	ANNOTATION_IDLE,      /* samples at this address are of threads that wait */
	ANNOTATION_DROPPED,   /* the agent had no room for this many more events */
	ANNOTATION_PEAK,      /* the whole native heap was at its highest at this time */
	ANNOTATION_WITHOUT,   /* a filter has dropped these kinds of event, as KIND_BITs */
	ANNOTATION_AGAIN,     /* the thread's open frames are context, not new calls */
	ANNOTATION_TOGGLE,    /* recording was stopped or started at this time */
	ANNOTATION_PARTIAL,   /* a filter may have dropped a part of the work for any span */
	ANNOTATION_LINE,      /* `line`; the text is the path of the source file */
	ANNOTATION_SOURCE,    /* the text is a checksum, a space and the path of a source file */
	ANNOTATION_SYMBOLS,   /* 1 if the assembly that the text names has lines, else 0 */
	ANNOTATION_COMPILING, /* `interval`: the JIT compiler ran on the event's thread */
	ANNOTATION_THROWN,    /* `thrown`: the class of the exception that the thread throws next */
	ANNOTATION_FIELD,     /* `field`: in a snapshot, the name of an instance field */
	ANNOTATION_DELEGATE,  /* `delegate`: in a snapshot, the method of the next delegates */
	ANNOTATION_STATIC,    /* the name of the static field at this address */
	ANNOTATION_THREAD_STATIC, /* `field`: the name of a thread-static field */
	ANNOTATION_BEGIN,  /* `span` begins, and the event's thread works for it; the text names it
	                    */
	ANNOTATION_END,    /* `span` ends */
	ANNOTATION_WORK,   /* the event's thread works for `span` from now on, or with id 0 for none
	                    */
	ANNOTATION_MARK,   /* the text names the instant of `span.time_ns` */
	ANNOTATION_PART,   /* the trace is the part with this number of a longer recording */
	ANNOTATION_RESUME, /* the events up to here repeat what earlier parts hold */
	ANNOTATION_CONTINUED, /* the part is whole, and the next part goes on from here */
	ANNOTATION_KINDS
};

struct annotation {
	enum annotation_kind kind;
	union {
		uint64_t value;
		struct {
			uint64_t method; /* an id that stands for one line of a method */
			uint64_t number;
			uint64_t first, last; /* the method's lines in that file */
		} line;
		struct {
			uint64_t from_ns, to_ns;
		} interval;
		struct {
			uint64_t time_ns, id, parent;
		} span;
		struct {
			uint64_t object, klass;
		} thrown;
		struct {
			uint64_t klass, offset;
			uint64_t size; /* of an array's element, or of a thread-static chunk */
		} field;
		struct {
			uint64_t klass; /* of the delegates */
			uint64_t owner; /* the class of the method */
		} delegate;
		uint64_t numbers[ANNOTATION_MAX_NUMBERS];
	};
	const char *text;
};

static inline bool annotation_is_of_spans(enum annotation_kind kind)
{
	return kind >= ANNOTATION_BEGIN && kind <= ANNOTATION_MARK;
}

/* The kind is ANNOTATION_NONE for an event that is no annotation. The text is the event's own. */
struct annotation annotation_read(const struct mlpd_event *event);

/*
 * Makes the event an annotation that is stored in `room`, and keeps the event's time and thread.
 * The text is cut at ANNOTATION_MAX_TEXT bytes. Safe in a signal handler.
 */
void annotation_format(struct mlpd_event *event, const struct annotation *annotation,
                       char room[static ANNOTATION_BYTES]);

/* As annotation_format, with room from the arena. False when memory runs out. */
bool annotation_write(struct mlpd_event *event, struct annotation annotation, struct arena *arena);

#endif

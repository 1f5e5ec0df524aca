/* The list of event kinds: what each is called, how it is tagged, and which versions have it. */
#ifndef WIRE_KINDS_H
#define WIRE_KINDS_H

#include "base/compiler.h"
#include "wire/dialect.h"
#include "wire/kind_count.h"

_Static_assert(MLPD_LEAVE == MLPD_ENTER + 1 && MLPD_UNWIND == MLPD_ENTER + 2,
               "the fast paths treat the kinds of call as a range");

#define KIND_MAX_RUN 256

#define FILE_MAGIC "\x01ZPM"
#define BUFFER_MAGIC "\x01LPM"
#define MAGIC_BYTES 4
#define BUFFER_HEADER_BYTES 48

/* What the `thread` of an event stands for. */
enum owner {
	OWNER_NONE,   /* nothing: the event just happens to be in that thread's buffer */
	OWNER_THREAD, /* the thread that caused the event; such events are in time order */
	OWNER_SUBJECT /* the thread that the event describes, in whichever buffer */
};

struct kind {
	const char *name;
	uint8_t tag;
	uint8_t stack_tag; /* the tag with a backtrace; 0 if the kind never has any */
	uint8_t metadata;  /* the byte after the time that tells kinds with one tag apart, or 0 */
	uint8_t owner;     /* enum owner */
	uint8_t needs;     /* enum feature */
	uint8_t timed;     /* enum feature: which dialects store a time for the kind */
};

extern const struct kind kinds[KIND_LIMIT];

/* Returns 0 if no kind has the name. */
uint32_t kind_by_name(const char *name);

/* Whether the dialect has this kind of event. `kind` may be out of range. */
bool kind_exists(const struct dialect *dialect, uint32_t kind);

/* Fails unless the dialect can hold the event's kind. A buffer's variant changes the dialect. */
int kind_admit(struct dialect *dialect, const struct mlpd_event *event, struct mlpd_error *error);

/* 'bad alloc event: "size" is missing'. Returns -1. */
int kind_error(struct mlpd_error *error, enum mlpd_error_code code, uint32_t kind, const char *key,
               const char *why);

/* A buffer's thread id always has 8 bytes, but an id stored in an event is as wide as a pointer. */
static inline bool kind_thread_is_pointer(uint32_t kind)
{
	return kinds[kind].owner == OWNER_SUBJECT;
}

/* How many of the first events, up to KIND_MAX_RUN, are enters and leaves of one thread. */
static inline size_t kind_count_calls(const struct mlpd_event *events, size_t count)
{
	size_t run = 0;

	count = MIN(count, KIND_MAX_RUN);
	while (run < count && events[run].kind - MLPD_ENTER <= MLPD_LEAVE - MLPD_ENTER &&
	       events[run].thread == events->thread)
		run++;
	return run;
}

static inline bool kind_is_call(uint32_t kind)
{
	return kind == MLPD_ENTER || kind == MLPD_LEAVE || kind == MLPD_UNWIND;
}

/* Whether such an event can carry a backtrace under MLPD_HAS_STACK. */
bool kind_takes_stack(const struct dialect *dialect, uint32_t kind);

/* The event's backtrace or sampled stack; NULL if the event has neither. */
const struct mlpd_stack *kind_stack(const struct mlpd_event *event);

#endif

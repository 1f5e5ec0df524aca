/* The spans of a process: named stretches of time, and the threads that worked for them. */
#ifndef TRACE_SPANS_H
#define TRACE_SPANS_H

#include "base/intern.h"
#include "trace/switches.h"

/* A span that nests deeper becomes a sibling of its parent. */
#define SPAN_MAX_DEPTH 64

/* The end of a span that is open. */
#define SPAN_NEVER UINT64_MAX

/* A trace can have millions of these, so the struct is kept to 40 bytes. */
struct span {
	uint64_t id;
	uint64_t from_ns, to_ns; /* the span does not include `to_ns` */
	union {
		uint64_t parent_id; /* until spans_finish */
		struct {
			uint32_t parent; /* 1 + the parent's index, which is lower; or 0 */
			uint8_t depth;
			bool is_open;  /* it has no end, and `to_ns` is the end of the trace */
			bool is_cut;   /* it is the piece of a call that a filter has left */
			uint8_t match; /* for a filter's use */
		};
	};
	uint32_t name;   /* a number in `names` */
	uint32_t thread; /* that began the span, as an index into `threads` */
};

/* A process has a set of each kind, and a thread works for at most one span of each. */
enum span_kind {
	SPANS_OWN,   /* those that the program has marked */
	SPANS_CALLS, /* the outermost calls of some methods */
	SPAN_KINDS
};

/* The innermost span that a thread works for, or NULL, and the times for which that holds. */
struct span_moment {
	const struct span *span;
	uint64_t first_ns, last_ns;
};

/* All zero is empty. */
struct spans {
	VEC(struct span) all; /* after spans_finish, in order of id */
	struct intern names;
	TABLE(uint64_t) threads;
	struct switches switches;
	struct map open;       /* 1 + the index of each span that has not ended yet, by id */
	struct map early_ends; /* 1 + the time of each end that has come before its beginning */
	/* The latest answer of spans_at. */
	struct span_moment recent;
	uint64_t recent_thread;
	bool has_recent;
};

struct span_start {
	uint64_t id, parent_id; /* a parent has a lower id than its children; 0 is none */
	uint64_t thread, time_ns;
	const char *name;
};

/* These two take events in any order. The thread then works for the span. False without memory. */
bool spans_begin(struct spans *spans, struct span_start start);
bool spans_end(struct spans *spans, uint64_t id, uint64_t time_ns);

/* Call after all events, and before any of the functions below. */
void spans_finish(struct spans *spans, uint64_t last_ns);

/* NULL if there is no such span. */
const struct span *spans_find(const struct spans *spans, uint64_t id);

/* Work that goes on after its span has ended counts for the nearest enclosing span that has not. */
struct span_moment spans_at(struct spans *spans, uint64_t thread, uint64_t time_ns);

static inline const struct span *span_parent(const struct spans *spans, const struct span *span)
{
	return span->parent ? &spans->all.items[span->parent - 1] : NULL;
}

static inline const char *span_name(const struct spans *spans, const struct span *span)
{
	return spans->names.strings.items[span->name].text;
}

static inline uint64_t span_duration(const struct span *span)
{
	return span->to_ns - span->from_ns;
}

void spans_free(struct spans *spans);

#endif

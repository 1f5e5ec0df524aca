/* The latest events of a trace that is being read, and the names of its process. */
#ifndef TOP_RECENT_H
#define TOP_RECENT_H

#include "base/arena.h"
#include "trace/gc_cycles.h"
#include "trace/span_timer.h"
#include "trace/trace_index.h"

enum recent_kind {
	RECENT_SAMPLE,
	RECENT_PAUSE,
	RECENT_THROW,
	RECENT_SPAN
};

struct recent_event {
	enum recent_kind kind;
	uint64_t time_ns;          /* of its end */
	uint64_t duration_ns;      /* of a pause or span */
	const char *span_name;     /* equal names are equal pointers */
	struct mlpd_event *sample; /* with its lists, in one allocation */
	bool is_held;              /* it had arrived when the view was paused */
};

/* Set `window_ns`, and zero the rest. Of several processes only the latest is kept. */
struct recent {
	uint64_t window_ns;
	struct trace_index index;
	struct process *process; /* NULL before the first header */
	VEC(struct recent_event) events;
	size_t pruned_count; /* of `events` after the last pruning */
	struct gc_cycles cycles;
	struct span_timer spans;
	struct intern span_names;
	uint64_t heap_bytes, heap_ns; /* the latest size of the heap, or 0, and its time */
	/* While the view is paused, its window ends here and its events stay. Otherwise 0. */
	uint64_t held_ns, held_heap_bytes;
};

/* Takes a batch, which may have steps. */
int recent_add(struct recent *recent, const struct mlpd_event *events, size_t count,
               struct mlpd_error *error);

/* Holds the window where it is, or lets it follow the trace again. */
void recent_hold(struct recent *recent, bool holds);

/* The times of the window. Call only if there is a process. */
uint64_t recent_from_ns(const struct recent *recent);
uint64_t recent_to_ns(const struct recent *recent);

void recent_free(struct recent *recent);

#endif

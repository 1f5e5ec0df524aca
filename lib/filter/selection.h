/* The part of a trace that the user selects, and the names in one trace that match. */
#ifndef FILTER_SELECTION_H
#define FILTER_SELECTION_H

#include "filter/window.h"
#include "trace/span_reader.h"

enum target {
	TARGET_THREAD,
	TARGET_METHOD,
	TARGET_CLASS,
	TARGET_SPAN,
	TARGET_COUNT
};

/* Match bits: a name can match an including pattern, an excluding pattern, both or neither. */
enum match_result {
	INCLUDED = 1,
	EXCLUDED = 2
};

struct pattern {
	const char *text;
	enum target target;
	enum match_result match;
	bool matched; /* in any trace so far */
};

/* Conditions on the spans that patterns name, or without such patterns on all spans. */
struct span_times {
	bool has_slower, has_faster, has_start;
	uint64_t slower_ns, faster_ns; /* a span takes more than the one, and at most the other */
	int64_t start_ns;              /* since time zero */
};

struct selection {
	VEC(struct pattern) patterns;
	struct window_edges window;
	uint64_t types, not_types; /* as KIND_BITs; `types` of 0 means all kinds */
	struct span_times span_times;
	/* Over all traces so far: the window's spans with an included name, and those picked. */
	uint64_t named_spans, picked_spans, longest_span_ns;
};

bool selection_is_everything(const struct selection *selection);

/* Whether the selection has patterns for spans; whether it has those or conditions on spans. */
bool selection_names_spans(const struct selection *selection);
bool selection_picks_spans(const struct selection *selection);

/* Adds the patterns for spans to the request. False when memory runs out. */
bool selection_request_spans(const struct selection *selection, struct span_request *request);

/* All zero is empty. */
struct name_matches {
	struct map by_name[TARGET_COUNT]; /* by the address of the name */
	struct map by_thread_id;
	uint32_t given[TARGET_COUNT]; /* the match bits that the target has patterns for */
};

/*
 * Matches the patterns, except those for spans. `thread_ids` is the set of ids that occur. False
 * when memory runs out.
 */
bool selection_match(struct selection *selection, const struct trace_index *index,
                     const struct map *thread_ids, struct name_matches *matches);

/* Matches the patterns for spans, once the spans are read. False when memory runs out. */
bool selection_match_spans(struct selection *selection, const struct trace_index *index,
                           struct name_matches *matches);

/* If one of the other patterns has matched nothing, appends the nearest names and returns true. */
bool selection_complain(const struct selection *selection, const struct trace_index *index,
                        struct out *out);

static inline uint32_t name_matches_get(const struct name_matches *matches, enum target target,
                                        const char *name)
{
	return (uint32_t)map_get(&matches->by_name[target], (uintptr_t)name);
}

/* Whether an item with those match bits is kept. */
static inline bool name_matches_keep(const struct name_matches *matches, enum target target,
                                     uint32_t match)
{
	return (match & (INCLUDED | EXCLUDED)) == (matches->given[target] & INCLUDED);
}

/* Whether the patterns can keep a span, and drop a part of the work for it. */
static inline bool name_matches_split_spans(const struct name_matches *matches)
{
	return matches->given[TARGET_THREAD] || matches->given[TARGET_METHOD] ||
	       matches->given[TARGET_SPAN] & EXCLUDED;
}

void name_matches_free(struct name_matches *matches);

#endif

/* The part of a trace that the user selects, and the names in one trace that match. */
#ifndef FILTER_SELECTION_H
#define FILTER_SELECTION_H

#include "trace/trace_index.h"

enum target {
	TARGET_THREAD,
	TARGET_METHOD,
	TARGET_CLASS,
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

struct selection {
	VEC(struct pattern) patterns;
	int64_t from_ns, to_ns;    /* since time zero; INT64_MIN and INT64_MAX are no limit */
	uint64_t types, not_types; /* as KIND_BITs; `types` of 0 means all kinds */
};

bool selection_is_everything(const struct selection *selection);

/* All zero is empty. */
struct name_matches {
	struct map by_name[TARGET_COUNT]; /* by the address of the name */
	struct map by_thread_id;
	uint32_t given[TARGET_COUNT]; /* the match bits that the target has patterns for */
};

/* Matches the patterns. `thread_ids` is the set of ids that occur. False when memory runs out. */
bool selection_match(struct selection *selection, const struct trace_index *index,
                     const struct map *thread_ids, struct name_matches *matches);

/* If a pattern has matched nothing, appends a message with the nearest names and returns true. */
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

void name_matches_free(struct name_matches *matches);

#endif

/* A question about a snapshot, perhaps against a base, and its answer. */
#ifndef HEAP_QUERY_H
#define HEAP_QUERY_H

#include "heap/analysis.h"
#include "heap/leaks.h"
#include "heap/retained.h"

enum question {
	QUESTION_CLASSES,
	QUESTION_LIST,
	QUESTION_LEAKS,
	QUESTION_PATHS
};

/* One snapshot. All zero has nothing loaded. */
struct loaded_snapshot {
	struct heap_analysis *analysis;
	const struct snapshot *snapshot;
	struct heap heap;
	struct dominators dominators;
};

struct heap_query {
	enum question question;
	struct labels *labels; /* shared by both analyses */
	struct loaded_snapshot now;
	struct loaded_snapshot base; /* its `snapshot` is NULL if nothing is compared */
	size_t top;                  /* rows to show */
	const char *title;           /* of a flame graph, or NULL */
	bool reverse;                /* puts the leaves of a flame graph first */

	/* Only the answer to `question` is filled in. */
	struct class_table classes;
	struct leaks leaks;
	struct paths paths;
};

static inline size_t heap_query_shown(const struct heap_query *query, size_t count)
{
	return MIN(count, query->top);
}

/* As heap_analysis_match, but a class that only the base has loaded matches too. */
int64_t heap_query_match(const struct heap_query *query, const char *pattern, struct map *set,
                         struct out *why);

/*
 * Every question but QUESTION_LIST needs the heap of `now`, and QUESTION_CLASSES needs the
 * dominators of both snapshots. `set` has the labels of the wanted classes as keys. NULL means all
 * classes, and is not allowed for QUESTION_PATHS.
 */
int heap_query_answer(struct heap_query *query, const struct map *set, struct mlpd_error *error);

/* Does not free the labels and the analyses. */
void heap_query_free(struct heap_query *query);

#endif

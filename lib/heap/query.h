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
struct subject {
	struct study *study;
	const struct shot *shot;
	struct heap heap;
	struct dominators dominators;
};

struct findings {
	enum question question;
	struct labels *labels; /* of both studies */
	struct subject now;
	struct subject base; /* without a shot if nothing is compared */
	size_t top;          /* rows to show */
	const char *title;   /* of a flame graph, or NULL */
	bool reverse;        /* likewise */

	/* Each is filled in for its question. */
	struct class_table classes;
	struct leaks leaks;
	struct paths paths;
};

static inline size_t findings_shown(const struct findings *findings, size_t count)
{
	return count < findings->top ? count : findings->top;
}

/* As study_match, but a class that only the base has loaded matches too. */
int64_t findings_match(const struct findings *findings, const char *pattern, struct map *set,
                       struct out *why);

/*
 * Every question but the list needs the heap of `now`, and that of classes needs the dominators of
 * both subjects. `set` has the labels of the wanted classes as keys; paths need one, and otherwise
 * NULL is all.
 */
int findings_answer(struct findings *findings, const struct map *set, struct mlpd_error *error);

/* Leaves the labels and the studies. */
void findings_free(struct findings *findings);

#endif

/* Runs the heap analysis that a question needs. */
#include "heap/query.h"

#include <stdlib.h>

int64_t heap_query_match(const struct heap_query *query, const char *pattern, struct map *set,
                         struct out *why)
{
	struct heap_analysis *base = query->base.analysis;
	int64_t count = heap_analysis_match(query->now.analysis, pattern, set, why), more = 0;

	if (count >= 0 && base && base != query->now.analysis) {
		struct out ignored = {0};

		more = heap_analysis_match(base, pattern, set, &ignored);
		out_free(&ignored);
	}
	if (more)
		why->length = 0;
	return count < 0 || more < 0 ? -1 : count + more;
}

int heap_query_answer(struct heap_query *query, const struct map *set, struct mlpd_error *error)
{
	const struct loaded_snapshot *now = &query->now, *base = &query->base;
	const struct class_histogram *histogram = &now->analysis->histogram;

	switch (query->question) {
	case QUESTION_CLASSES:
		if (retained_tabulate(&query->classes, &now->heap, &now->dominators, false, error) <
		    0)
			return -1;
		if (base->snapshot && retained_tabulate(&query->classes, &base->heap,
		                                        &base->dominators, true, error) < 0)
			return -1;
		retained_rank(&query->classes, query->labels, set, base->snapshot);
		return 0;
	case QUESTION_LEAKS:
		if (leaks_find(&query->leaks, histogram,
		               base->snapshot ? base->snapshot : histogram->snapshots.all.items,
		               now->snapshot, query->labels, set, error) < 0)
			return -1;
		return leaks_explain(&query->leaks, &now->heap, query->labels, error);
	case QUESTION_PATHS:
		return paths_find(&query->paths, &now->heap, set, query->labels, error);
	default:
		return 0;
	}
}

static void free_loaded(struct loaded_snapshot *loaded)
{
	heap_free(&loaded->heap);
	dominators_free(&loaded->dominators);
}

void heap_query_free(struct heap_query *query)
{
	free_loaded(&query->now);
	free_loaded(&query->base);
	free(query->classes.rows.items);
	leaks_free(&query->leaks);
	paths_free(&query->paths);
}

#include "heap/query.h"

#include <stdlib.h>

int64_t findings_match(const struct findings *findings, const char *pattern, struct map *set,
                       struct out *why)
{
	struct study *base = findings->base.study;
	int64_t count = study_match(findings->now.study, pattern, set, why), more = 0;

	if (count >= 0 && base && base != findings->now.study) {
		struct out unsaid = {0};

		more = study_match(base, pattern, set, &unsaid);
		out_free(&unsaid);
	}
	if (more)
		why->length = 0;
	return count < 0 || more < 0 ? -1 : count + more;
}

int findings_answer(struct findings *findings, const struct map *set, struct mlpd_error *error)
{
	const struct subject *now = &findings->now, *base = &findings->base;
	const struct census *census = &now->study->census;

	switch (findings->question) {
	case QUESTION_CLASSES:
		if (retained_tabulate(&findings->classes, &now->heap, &now->dominators, false,
		                      error) < 0 ||
		    (base->shot && retained_tabulate(&findings->classes, &base->heap,
		                                     &base->dominators, true, error) < 0))
			return -1;
		retained_rank(&findings->classes, findings->labels, set, base->shot);
		return 0;
	case QUESTION_LEAKS:
		if (leaks_find(&findings->leaks, census,
		               base->shot ? base->shot : census->shots.all.items, now->shot,
		               findings->labels, set, error) < 0)
			return -1;
		return leaks_explain(&findings->leaks, &now->heap, findings->labels, error);
	case QUESTION_PATHS:
		return paths_find(&findings->paths, &now->heap, set, findings->labels, error);
	default:
		return 0;
	}
}

static void free_subject(struct subject *subject)
{
	heap_free(&subject->heap);
	dominators_free(&subject->dominators);
}

void findings_free(struct findings *findings)
{
	free_subject(&findings->now);
	free_subject(&findings->base);
	free(findings->classes.rows.items);
	leaks_free(&findings->leaks);
	paths_free(&findings->paths);
}

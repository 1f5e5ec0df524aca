/* Scores classes by their growth across snapshots, and finds their retention paths. */
#include "heap/leaks.h"

#include <stdlib.h>

#include "base/error.h"

/* Compares two successive snapshots. `all` is still indexed by label here. */
static void compare_snapshots(struct leak *all, const struct snapshot_histogram *before,
                              const struct snapshot_histogram *after)
{
	vec_each(row, &before->rows)
		if (!class_histogram_find(after, row->label))
			all[row->label].shrank++;
	vec_each(row, &after->rows) {
		const struct class_histogram_row *old = class_histogram_find(before, row->label);
		uint64_t old_bytes = old ? old->bytes : 0;
		struct leak *leak = &all[row->label];

		if (row->bytes < old_bytes)
			leak->shrank++;
		if (row->bytes <= old_bytes)
			continue;
		leak->grew++;
		leak->largest = MAX(leak->largest, row->bytes - old_bytes);
	}
}

static double score_of(const struct leak *leak, size_t steps)
{
	uint64_t once = steps > 1 ? leak->largest : 0;

	if (leak->grew <= leak->shrank || leak->last.bytes <= leak->first.bytes ||
	    leak->last.bytes - leak->first.bytes <= once)
		return 0;
	return (double)(leak->last.bytes - leak->first.bytes - once) *
	       (double)(leak->grew - leak->shrank) / (double)steps;
}

static int by_score(const void *left, const void *right, void *labels)
{
	const struct leak *a = left, *b = right;

	return a->score != b->score
	               ? COMPARE(b->score, a->score)
	               : strcmp(labels_text(labels, a->label), labels_text(labels, b->label));
}

int leaks_find(struct leaks *leaks, const struct class_histogram *histogram,
               const struct snapshot *first, const struct snapshot *last,
               const struct labels *labels, const struct map *set, struct mlpd_error *error)
{
	if (!last->whole)
		return error_set(error, MLPD_ERROR_INVALID, 0,
		                 "growth cannot be followed to an incomplete snapshot; "
		                 "pick a whole one from --list");
	for (const struct snapshot *snapshot = first; snapshot <= last; snapshot++)
		if (snapshot->whole && !vec_push(&leaks->snapshots, snapshot))
			return error_memory(error);
	if (leaks->snapshots.count < 2)
		return error_set(
			error, MLPD_ERROR_INVALID, 0,
			"growth shows only between two whole snapshots or more; record with "
			"mlpd-record --heapshot=1s or a longer period, or send it SIGUSR2 for each");

	const struct snapshot **snapshots = leaks->snapshots.items;
	size_t steps = leaks->snapshots.count - 1;
	struct leak *all = leaks->all.items = calloc(labels->frames.count + 1, sizeof(*all));
	if (!all)
		return error_memory(error);
	for (size_t i = 0; i < steps; i++)
		compare_snapshots(all, class_histogram_of(histogram, snapshots[i]),
		                  class_histogram_of(histogram, snapshots[i + 1]));
	vec_each(row, &class_histogram_of(histogram, snapshots[0])->rows)
		all[row->label].first = *row;
	/* The rows are sorted by label, so no leak overwrites an entry that is still to be read. */
	vec_each(row, &class_histogram_of(histogram, snapshots[steps])->rows) {
		struct leak leak = all[row->label];

		leak.label = row->label;
		leak.last = *row;
		leak.score = score_of(&leak, steps);
		if (leak.score > 0 && (!set || map_get(set, leak.label)))
			all[leaks->all.count++] = leak;
	}
	qsort_r(all, leaks->all.count, sizeof(*all), by_score, (void *)labels);
	return 0;
}

int leaks_explain(struct leaks *leaks, const struct heap *heap, struct labels *labels,
                  struct mlpd_error *error)
{
	struct map set = {0}; /* 1 + an index into all */
	int result = 0;

	for (size_t i = 0; result == 0 && i < leaks->all.count; i++)
		if (!map_set(&set, leaks->all.items[i].label, i + 1))
			result = error_memory(error);
	if (result == 0)
		result = paths_find(&leaks->paths, heap, &set, labels, error);
	for (size_t i = leaks->paths.ends.count; result == 0 && i--;) {
		uint32_t end = leaks->paths.ends.items[i];

		leaks->all.items[map_get(&set, leaks->paths.tree.all.items[end].step.label) - 1]
			.path = end;
	}
	map_free(&set);
	return result;
}

void leaks_free(struct leaks *leaks)
{
	free(leaks->snapshots.items);
	free(leaks->all.items);
	paths_free(&leaks->paths);
	*leaks = (struct leaks){0};
}

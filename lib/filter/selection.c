/* Matches the patterns of a selection against the names in a trace index. */
#include "filter/selection.h"

#include <stdlib.h>

#include "runtime/name_match.h"

bool selection_is_everything(const struct selection *selection)
{
	return !selection->patterns.count && !selection->types && !selection->not_types &&
	       selection->from_ns == INT64_MIN && selection->to_ns == INT64_MAX;
}

static bool add_threads(struct candidates *candidates, const struct threads *threads)
{
	vec_each(thread, &threads->all)
		if (thread->name && !vec_push(&candidates->names, thread->name))
			return false;
	return true;
}

static bool list_candidates(const struct trace_index *index, enum target target,
                            struct candidates *candidates)
{
	candidates->qualified = target != TARGET_THREAD;
	for (size_t i = 0; i < index->processes.count; i++) {
		const struct process *process = index->processes.items[i];
		const struct time_map *map_of_names =
			target == TARGET_CLASS ? &process->classes : &process->methods;

		if (target == TARGET_THREAD
		            ? !add_threads(candidates, &process->threads)
		            : !process_list_names(process, map_of_names, candidates))
			return false;
	}
	return true;
}

static bool add_match(struct map *map, uint64_t key, struct pattern *pattern)
{
	pattern->matched = true;
	return map_set(map, key, map_get(map, key) | pattern->match);
}

static bool match_pattern(struct pattern *pattern, const struct trace_index *index,
                          struct map *by_name)
{
	struct candidates candidates = {0};
	bool *matches = list_candidates(index, pattern->target, &candidates)
	                        ? calloc(candidates.names.count + 1, sizeof(*matches))
	                        : NULL;
	bool ok = matches && match_names(&candidates, pattern->text, matches) >= 0;

	for (size_t i = 0; ok && i < candidates.names.count; i++)
		ok = !matches[i] ||
		     add_match(by_name, (uintptr_t)candidates.names.items[i], pattern);
	free(matches);
	free(candidates.names.items);
	return ok;
}

static bool names_thread_id(const struct pattern *pattern, const struct map *thread_ids,
                            uint64_t *id)
{
	char *end;

	*id = strtoull(pattern->text, &end, 16);
	return pattern->target == TARGET_THREAD && strncasecmp(pattern->text, "0x", 2) == 0 &&
	       !*end && map_get(thread_ids, *id);
}

bool selection_match(struct selection *selection, const struct trace_index *index,
                     const struct map *thread_ids, struct name_matches *matches)
{
	vec_each(pattern, &selection->patterns) {
		uint64_t id;

		matches->given[pattern->target] |= pattern->match;
		if (names_thread_id(pattern, thread_ids, &id)
		            ? !add_match(&matches->by_thread_id, id, pattern)
		            : !match_pattern(pattern, index, &matches->by_name[pattern->target]))
			return false;
	}
	return true;
}

bool selection_complain(const struct selection *selection, const struct trace_index *index,
                        struct out *out)
{
	static const char *const nouns[] = {"thread", "method", "class"};

	vec_each(pattern, &selection->patterns) {
		struct candidates candidates = {0};

		if (pattern->matched)
			continue;
		list_candidates(index, pattern->target, &candidates);
		match_complain(&candidates, nouns[pattern->target], pattern->text, out);
		free(candidates.names.items);
		return true;
	}
	return false;
}

void name_matches_free(struct name_matches *matches)
{
	for (size_t i = 0; i < TARGET_COUNT; i++)
		map_free(&matches->by_name[i]);
	map_free(&matches->by_thread_id);
}

/* Matches the patterns of a selection against the names in a trace index. */
#include "filter/selection.h"

#include <stdlib.h>

#include "runtime/name_match.h"

bool selection_is_everything(const struct selection *selection)
{
	return !selection->patterns.count && !selection->types && !selection->not_types &&
	       !window_is_limited(&selection->window) && !selection_picks_spans(selection);
}

bool selection_names_spans(const struct selection *selection)
{
	vec_each(pattern, &selection->patterns)
		if (pattern->target == TARGET_SPAN)
			return true;
	return false;
}

bool selection_picks_spans(const struct selection *selection)
{
	const struct span_times *times = &selection->span_times;

	return times->has_slower || times->has_faster || times->has_start ||
	       selection_names_spans(selection);
}

bool selection_request_spans(const struct selection *selection, struct span_request *request)
{
	vec_each(pattern, &selection->patterns)
		if (pattern->target == TARGET_SPAN && !vec_push(&request->patterns, pattern->text))
			return false;
	return true;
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

/* Returns the number of matches, or -1 when memory runs out. */
static int64_t match_candidates(struct pattern *pattern, const struct candidates *candidates,
                                struct map *by_name)
{
	bool *matches = calloc(candidates->names.count + 1, sizeof(*matches));
	int64_t count = matches ? match_names(candidates, pattern->text, matches) : -1;

	for (size_t i = 0; count > 0 && i < candidates->names.count; i++)
		if (matches[i] &&
		    !add_match(by_name, (uintptr_t)candidates->names.items[i], pattern))
			count = -1;
	free(matches);
	return count;
}

static bool match_pattern(struct pattern *pattern, const struct trace_index *index,
                          struct map *by_name)
{
	struct candidates candidates = {0};
	bool ok = list_candidates(index, pattern->target, &candidates) &&
	          match_candidates(pattern, &candidates, by_name) >= 0;

	free(candidates.names.items);
	return ok;
}

/* The program's own spans come before calls. */
static bool match_span_pattern(struct pattern *pattern, const struct trace_index *index,
                               struct map *by_name)
{
	int64_t count = 0;

	for (enum span_kind kind = 0; !count && kind < SPAN_KINDS; kind++) {
		struct candidates names = {0};

		count = span_reader_list_names(index, kind, &names)
		                ? match_candidates(pattern, &names, by_name)
		                : -1;
		free(names.names.items);
	}
	return count >= 0;
}

bool selection_match_spans(struct selection *selection, const struct trace_index *index,
                           struct name_matches *matches)
{
	if (!selection_names_spans(selection))
		matches->given[TARGET_SPAN] = INCLUDED;
	vec_each(pattern, &selection->patterns)
		if (pattern->target == TARGET_SPAN &&
		    !match_span_pattern(pattern, index, &matches->by_name[TARGET_SPAN]))
			return false;
	return true;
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
		if (pattern->target == TARGET_SPAN)
			continue;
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

		if (pattern->matched || pattern->target == TARGET_SPAN)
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

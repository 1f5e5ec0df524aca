#include "heap/analysis.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/name_match.h"

static int note_batch(struct study *study, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	if (events->kind == MLPD_HEADER && !study->census.shots.all.count) {
		census_free(&study->census);
		roots_free(&study->roots);
		study->census.keeps_last = study->keeps_last;
		study->census.with_offsets = study->with_offsets;
		study->process = study->survey.processes.count;
	}
	if (survey_note(&study->survey, events, count, error) < 0)
		return -1;

	size_t process = study->survey.processes.count - 1;
	if (process != study->process) {
		if (!(study->survey.extents.items[process].kinds & KIND_BIT(MLPD_HEAP_OBJECT)))
			return 0;
		return error_set(error, MLPD_ERROR_INVALID, 0,
		                 "several joined traces have heap snapshots, and their objects are "
		                 "unrelated; give one trace at a time");
	}
	for (const struct mlpd_event *e = events; e < events + count; e++)
		if (unlikely(e->kind == MLPD_ROOT_RANGE_ADD || e->kind == MLPD_ROOT_RANGE_REMOVE) &&
		    !roots_note(&study->roots, e))
			return error_memory(error);
	return census_note(&study->census, events, count, error);
}

int study_read(struct study *study, struct feed *feed, struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count;
	int result;

	while ((result = feed->next(feed, &events, &count, error)) > 0)
		if (note_batch(study, events, count, error) < 0)
			return -1;
	if (result < 0 || survey_settle(&study->survey, error) < 0)
		return -1;
	if (!study->census.shots.all.count)
		return 0;
	study->names = study->survey.processes.items[study->process];
	return census_settle(&study->census, study->labels, study->names, error);
}

/* The search for one round of a process. */
struct loader {
	struct shots shots;
	uint64_t round;
	size_t collector; /* 1 + the number of the one that has begun it */
	struct graph *graph;
};

/* Returns 1 while more of the round may come. */
static int load_batch(struct loader *loader, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (!(KIND_BIT(e->kind) & SHOTS_KINDS))
			continue;

		const struct collector *collector = shots_note(&loader->shots, e);
		if (!collector)
			return error_memory(error);
		if (collector->round == loader->round) {
			loader->collector = collector->number + 1;
			if (graph_note(loader->graph, &loader->shots.dialect, e, error) < 0)
				return -1;
		} else if (collector->number + 1 == loader->collector) {
			return 0;
		}
	}
	return 1;
}

static int load_round(const struct study *study, struct feed *feed, struct loader *loader,
                      struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count, headers = 0;
	int result = feed->rewind(feed, error) < 0 ? -1 : 1;

	while (result > 0 && (result = feed->next(feed, &events, &count, error)) > 0) {
		headers += events->kind == MLPD_HEADER;
		if (headers == study->process + 1)
			result = load_batch(loader, events, count, error);
	}
	shots_free(&loader->shots);
	return result;
}

int study_load(struct study *study, struct feed *feed, const struct shot *shot, struct heap *heap,
               struct mlpd_error *error)
{
	struct loader loader = {.round = shot->round, .graph = &heap->graph};

	heap->graph.with_offsets = study->with_offsets;
	if (shot->round == study->census.last_shot.round) {
		heap->graph = study->census.last;
		study->census.last = (struct graph){0};
		study->census.last_shot.round = 0;
	} else if (load_round(study, feed, &loader, error) < 0) {
		return -1;
	}
	if (heap->graph.objects != shot->objects)
		return error_changed(error);
	if (graph_link(&heap->graph, error) < 0 ||
	    graph_label(&heap->graph, study->labels, study->names, shot->walk_ns, error) < 0)
		return -1;
	if (!roots_turn_to(&study->roots, shot->walk_ns))
		return error_memory(error);
	return heap_attach(heap, &study->roots, study->labels, study->names, error);
}

/* Every class that was loaded, and those with objects that were never named. */
static bool list_classes(const struct study *study, struct candidates *candidates)
{
	const struct labels *labels = study->labels;

	if (!names_list(study->names, &study->names->classes, candidates))
		return false;
	for (size_t label = 0; label < labels->kinds.count; label++) {
		const char *text = labels_text(labels, label)->text;

		if (labels->kinds.items[label] == LABEL_CLASS && strncmp(text, "0x", 2) == 0 &&
		    !vec_push(&candidates->names, text))
			return false;
	}
	return true;
}

int64_t study_match(struct study *study, const char *pattern, struct map *set, struct out *why)
{
	struct candidates candidates = {.qualified = true};
	bool *matches = list_classes(study, &candidates)
	                        ? calloc(candidates.names.count + 1, sizeof(*matches))
	                        : NULL;
	int64_t count = matches ? match_names(&candidates, pattern, matches) : -1;

	for (size_t i = 0; count > 0 && i < candidates.names.count; i++) {
		if (!matches[i])
			continue;

		uint32_t label = labels_class_named(study->labels, candidates.names.items[i]);
		if (label == NO_LABEL || !map_set(set, label, 1))
			count = -1;
	}
	if (!count)
		match_complain(&candidates, "class", pattern, why);
	free(matches);
	free(candidates.names.items);
	return count;
}

void study_free(struct study *study)
{
	survey_free(&study->survey);
	census_free(&study->census);
	roots_free(&study->roots);
}

#include "heap/histogram.h"

#include <stdlib.h>

#include "base/error.h"

static bool wants_graphs(const struct census *census)
{
	return census->with_links || census->keeps_last;
}

static inline bool count_object(struct census_sheet *sheet, const struct mlpd_heap_object *object)
{
	if (!object->size)
		return true;

	uint32_t number = classes_number(&sheet->ids, object);
	if (number == NO_CLASS || (number == sheet->rows.count &&
	                           !vec_push(&sheet->rows, (struct census_row){.label = number})))
		return false;
	sheet->rows.items[number].count++;
	sheet->rows.items[number].bytes += object->size;
	return true;
}

/* The graph has met the classes in the same order as the sheet, so their numbers agree. */
static bool count_links(struct census_sheet *sheet, const struct graph *graph)
{
	const uint32_t *classes = graph->classes.items;
	struct map by_pair = {0}; /* 1 + an index into links */
	uint64_t recent = 0, number = 0;
	bool ok = true;

	for (uint32_t node = 0; ok && node < graph->objects; node++) {
		graph_each_edge(edge, graph, node) {
			struct census_link link = {classes[node],
			                           classes[graph->targets.items[edge]], 0};
			uint64_t pair = (uint64_t)link.from << 32 | link.to;

			if (!number || pair != recent)
				number = map_get(&by_pair, recent = pair);
			if (!number) {
				number = sheet->links.count + 1;
				ok = vec_push(&sheet->links, link) &&
				     map_set(&by_pair, pair, number);
			}
			if (!ok)
				break;
			sheet->links.items[number - 1].count++;
		}
	}
	map_free(&by_pair);
	return ok;
}

static void count_roots(struct census_sheet *sheet, const struct graph *graph)
{
	vec_each(root, &graph->roots) {
		if (root->node == NO_NODE)
			continue;

		struct census_row *row = &sheet->rows.items[graph->classes.items[root->node]];
		row->roots++;
		row->pinning_roots += (root->flags & MLPD_ROOT_PINNING) != 0;
	}
}

static void keep_if_last(struct census *census, const struct shot *shot, struct graph *graph)
{
	graph_free(&census->spare);
	if (census->last_shot.round && shots_is_better_last(&census->last_shot, shot)) {
		census->spare = *graph;
	} else {
		census->spare = census->last;
		census->last = *graph;
		census->last_shot = *shot;
	}
	*graph = (struct graph){0};
}

static int end_round(struct census *census, struct census_round *round, struct mlpd_error *error)
{
	if (round->shot && census->keeps_last) {
		keep_if_last(census, &census->shots.all.items[round->shot - 1], &round->graph);
	} else if (round->shot) {
		struct census_sheet *sheet = &census->sheets.items[round->shot - 1];

		if (graph_link(&round->graph, error) < 0)
			return -1;
		if (!count_links(sheet, &round->graph))
			return error_memory(error);
		count_roots(sheet, &round->graph);
	}
	graph_free(&round->graph);
	*round = (struct census_round){round->round, .done = true};
	return 0;
}

static int note_graph(struct census *census, const struct collector *collector,
                      const struct mlpd_event *event, struct mlpd_error *error)
{
	const struct dialect *dialect = &census->shots.dialect;

	if (collector->number == census->rounds.count &&
	    !vec_push(&census->rounds, (struct census_round){0}))
		return error_memory(error);

	struct census_round *round = &census->rounds.items[collector->number];
	if (unlikely(round->round != collector->round)) {
		if (end_round(census, round, error) < 0)
			return -1;
		*round = (struct census_round){collector->round,
		                               .graph.with_offsets = census->with_offsets};
	}
	if (round->done)
		return 0;
	if (unlikely(round->shot != collector->shot))
		graph_reuse(&round->graph, &census->spare);
	round->shot = collector->shot;
	/* Older versions have moves to come, which their roots need. */
	if (collector->ended && dialect_has(dialect, HAS_MOVED_ROOTS))
		return end_round(census, round, error);
	return graph_note(&round->graph, dialect, event, error);
}

/*
 * A short cut through the objects that follow one of the same thread, which are most of any large
 * trace. Returns how many it has taken, or -1.
 */
static int64_t note_run(struct census *census, const struct collector *collector,
                        const struct mlpd_event *events, const struct mlpd_event *end,
                        struct mlpd_error *error)
{
	struct census_sheet *sheet = &census->sheets.items[collector->shot - 1];
	struct shot shot = census->shots.all.items[collector->shot - 1];
	const struct mlpd_event *e = events;

	for (; e < end && e->kind == MLPD_HEAP_OBJECT && e->thread == collector->thread; e++) {
		shot_count(&shot, &e->heap_object);
		if (!count_object(sheet, &e->heap_object))
			return error_memory(error);
	}
	census->shots.all.items[collector->shot - 1] = shot;
	if (wants_graphs(census) &&
	    graph_note_objects(&census->rounds.items[collector->number].graph, events,
	                       (size_t)(e - events), error) < 0)
		return -1;
	return e - events;
}

int census_note(struct census *census, const struct mlpd_event *events, size_t count,
                struct mlpd_error *error)
{
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (!(KIND_BIT(e->kind) & SHOTS_KINDS))
			continue;

		const struct collector *collector = shots_note(&census->shots, e);
		if (!collector || (collector->shot > census->sheets.count &&
		                   !vec_push(&census->sheets, (struct census_sheet){0})))
			return error_memory(error);
		if (wants_graphs(census) && note_graph(census, collector, e, error) < 0)
			return -1;
		if (e->kind != MLPD_HEAP_OBJECT)
			continue;
		if (!count_object(&census->sheets.items[collector->shot - 1], &e->heap_object))
			return error_memory(error);

		int64_t taken = note_run(census, collector, e + 1, events + count, error);
		if (taken < 0)
			return -1;
		e += taken;
	}
	return 0;
}

static int by_label(const void *left, const void *right)
{
	const struct census_row *a = left, *b = right;

	return COMPARE(a->label, b->label);
}

static int by_ends(const void *left, const void *right)
{
	const struct census_link *a = left, *b = right;

	return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->from, b->from);
}

static void merge_rows(struct census_sheet *sheet, const uint32_t *labels)
{
	struct census_row *last = sheet->rows.items;

	vec_each(row, &sheet->rows)
		row->label = labels[row->label];
	qsort(last, sheet->rows.count, sizeof(*last), by_label);
	for (size_t i = 1; i < sheet->rows.count; i++) {
		const struct census_row *row = &sheet->rows.items[i];

		if (row->label != last->label) {
			*++last = *row;
			continue;
		}
		last->count += row->count;
		last->bytes += row->bytes;
		last->roots += row->roots;
		last->pinning_roots += row->pinning_roots;
	}
	sheet->rows.count = (size_t)(last + 1 - sheet->rows.items);
}

static void merge_links(struct census_sheet *sheet, const uint32_t *labels)
{
	struct census_link *last = sheet->links.items;

	vec_each(link, &sheet->links)
		*link = (struct census_link){labels[link->from], labels[link->to], link->count};
	qsort(last, sheet->links.count, sizeof(*last), by_ends);
	for (size_t i = 1; i < sheet->links.count; i++) {
		const struct census_link *link = &sheet->links.items[i];

		if (by_ends(link, last))
			*++last = *link;
		else
			last->count += link->count;
	}
	sheet->links.count = (size_t)(last + 1 - sheet->links.items);
}

int census_settle(struct census *census, struct labels *labels, struct names *names,
                  struct mlpd_error *error)
{
	vec_each(round, &census->rounds)
		if (end_round(census, round, error) < 0)
			return -1;
	graph_free(&census->spare);
	shots_settle(&census->shots);
	vec_each(shot, &census->shots.all) {
		struct census_sheet *sheet = &census->sheets.items[shot->order];
		uint32_t *found = classes_label(&sheet->ids, labels, names, shot->walk_ns);

		if (!found)
			return error_memory(error);
		if (sheet->rows.count)
			merge_rows(sheet, found);
		if (sheet->links.count)
			merge_links(sheet, found);
		free(found);
		classes_free(&sheet->ids);
	}
	return 0;
}

const struct census_row *census_find(const struct census_sheet *sheet, uint32_t label)
{
	struct census_row key = {.label = label};

	return sheet->rows.count
	               ? bsearch(&key, sheet->rows.items, sheet->rows.count, sizeof(key), by_label)
	               : NULL;
}

void census_free(struct census *census)
{
	vec_each(sheet, &census->sheets) {
		free(sheet->rows.items);
		free(sheet->links.items);
		classes_free(&sheet->ids);
	}
	vec_each(round, &census->rounds)
		graph_free(&round->graph);
	graph_free(&census->last);
	graph_free(&census->spare);
	free(census->sheets.items);
	free(census->rounds.items);
	shots_free(&census->shots);
	*census = (struct census){0};
}

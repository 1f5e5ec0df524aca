/* Drives the passes of mlpd-heap: class histograms first, then one snapshot's graph. */
#include "heap/analysis.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/name_match.h"
#include "trace/pass.h"

/* The analysis covers the first process that has snapshots. */
static int begin_process(void *context, size_t number, struct mlpd_error *error)
{
	struct heap_analysis *analysis = context;

	(void)error;
	if (analysis->histogram.snapshots.all.count)
		return 0;
	class_histogram_free(&analysis->histogram);
	roots_free(&analysis->roots);
	analysis->histogram.keeps_last = analysis->keeps_last;
	analysis->histogram.detail = analysis->detail;
	analysis->process_index = number;
	return 0;
}

static int count_batch(void *context, const struct mlpd_event *events, size_t count,
                       struct mlpd_error *error)
{
	struct heap_analysis *analysis = context;
	size_t process_index = analysis->index.processes.count - 1;

	if (process_index != analysis->process_index) {
		if (!(analysis->index.processes.items[process_index]->kinds &
		      KIND_BIT(MLPD_HEAP_OBJECT)))
			return 0;
		return error_set(error, MLPD_ERROR_INVALID, 0,
		                 "several joined traces have heap snapshots, and their objects are "
		                 "unrelated; give one trace at a time");
	}
	for (const struct mlpd_event *e = events; e < events + count; e++)
		if (unlikely(KIND_BIT(e->kind) & ROOTS_KINDS) &&
		    !roots_add_event(&analysis->roots, e))
			return error_memory(error);
	return class_histogram_add(&analysis->histogram, events, count, error);
}

int heap_analysis_read(struct heap_analysis *analysis, struct event_source *source,
                       struct mlpd_error *error)
{
	struct pass first = {.begin = begin_process, .batch = count_batch, .context = analysis};

	if (pass_first(source, &analysis->index, first, error) < 0)
		return -1;
	if (!analysis->histogram.snapshots.all.count)
		return 0;
	analysis->process = analysis->index.processes.items[analysis->process_index];
	return class_histogram_finish(&analysis->histogram, analysis->labels, analysis->process,
	                              error);
}

/* The state of a pass that loads the graph of one snapshot's GC cycle. */
struct loader {
	struct snapshots snapshots;
	size_t process_index, headers_seen;
	uint64_t cycle;
	size_t gc_thread; /* 1 + the number of the GC thread that has begun the cycle */
	struct graph *graph;
};

static int load_batch(void *context, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	struct loader *loader = context;

	if (events->kind == MLPD_HEADER)
		loader->headers_seen++;
	if (loader->headers_seen != loader->process_index + 1)
		return 0;
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (!graph_wants(loader->graph->detail, e))
			continue;

		const struct gc_thread *gc_thread = snapshots_add(&loader->snapshots, e);
		if (!gc_thread)
			return error_memory(error);
		if (gc_thread->cycle == loader->cycle) {
			loader->gc_thread = gc_thread->number + 1;
			if (graph_add_event(loader->graph, &loader->snapshots.dialect, e, error) <
			    0)
				return -1;
		} else if (gc_thread->number + 1 == loader->gc_thread) {
			return PASS_STOP;
		}
	}
	return 0;
}

int heap_analysis_load(struct heap_analysis *analysis, struct event_source *source,
                       const struct snapshot *snapshot, struct heap *heap, struct mlpd_error *error)
{
	struct loader loader = {.process_index = analysis->process_index,
	                        .cycle = snapshot->cycle,
	                        .graph = &heap->graph};

	heap->graph = graph_with(analysis->detail);
	if (snapshot->cycle == analysis->histogram.last_snapshot.cycle) {
		heap->graph = analysis->histogram.last;
		analysis->histogram.last = (struct graph){0};
		analysis->histogram.last_snapshot.cycle = 0;
	} else {
		struct pass pass = {.batch = load_batch, .context = &loader};
		int result = pass_again(source, analysis->index.processes.count, pass, error);

		snapshots_free(&loader.snapshots);
		if (result < 0)
			return -1;
	}
	if (heap->graph.objects != snapshot->objects)
		return error_changed(error);
	if (graph_link(&heap->graph, analysis->jobs, error) < 0 ||
	    graph_label(&heap->graph, analysis->labels, analysis->process, snapshot->walk_ns,
	                error) < 0)
		return -1;
	if (!roots_turn_to(&analysis->roots, snapshot->walk_ns))
		return error_memory(error);
	return heap_attach(heap, &analysis->roots, analysis->labels, analysis->process, error);
}

/* Lists every class that was loaded, and the nameless classes that have objects. */
static bool list_classes(const struct heap_analysis *analysis, struct candidates *candidates)
{
	const struct labels *labels = analysis->labels;

	if (!process_list_names(analysis->process, &analysis->process->classes, candidates))
		return false;
	for (size_t label = 0; label < labels->frames.count; label++) {
		const char *text = labels_text(labels, label);

		if (labels_frame(labels, label)->kind == FRAME_CLASS &&
		    strncmp(text, "0x", 2) == 0 && !vec_push(&candidates->names, text))
			return false;
	}
	return true;
}

int64_t heap_analysis_match(struct heap_analysis *analysis, const char *pattern, struct map *set,
                            struct out *why)
{
	struct candidates candidates = {.qualified = true};
	bool *matches = list_classes(analysis, &candidates)
	                        ? calloc(candidates.names.count + 1, sizeof(*matches))
	                        : NULL;
	int64_t count = matches ? match_names(&candidates, pattern, matches) : -1;

	for (size_t i = 0; count > 0 && i < candidates.names.count; i++) {
		if (!matches[i])
			continue;

		uint32_t label = labels_class_named(analysis->labels, analysis->process,
		                                    candidates.names.items[i]);
		if (label == NO_LABEL || !map_set(set, label, 1))
			count = -1;
	}
	if (!count)
		match_complain(&candidates, "class", pattern, why);
	free(matches);
	free(candidates.names.items);
	return count;
}

void heap_analysis_free(struct heap_analysis *analysis)
{
	trace_index_free(&analysis->index);
	class_histogram_free(&analysis->histogram);
	roots_free(&analysis->roots);
}

/* The gc section: collections, pauses, the size of the heap, and handles. */
#include <stdlib.h>

#include "base/external_sort.h"
#include "report/percentiles.h"
#include "report/tally.h"

#define PAUSE_PREFIX "pause_"

#define HANDLE_KINDS (MLPD_HANDLE_PINNED + 1)

/* Traces are keyed by the handle's kind, plus this offset if the handle is destroyed. */
#define DESTROYED HANDLE_KINDS

struct handles {
	uint64_t created, destroyed, most;
};

/* The creation or destruction of a handle. The key's group is the kind of the handle. */
struct handle_change {
	struct sort_key key;
	bool destroys;
};

struct gc {
	uint64_t resizes, most_bytes, moves;
	struct tally generations;
	struct gc_cycles cycles;
	struct durations pauses;
	struct handles handles[HANDLE_KINDS];
	struct sorter changes; /* of this process's handles */
	struct tally traces;
};

static void on_gc_phase(struct gc *gc, struct report *report, const struct mlpd_event *e)
{
	struct gc_step step;

	if (!report_check(report, gc_cycles_add(&gc->cycles, e, &step)))
		return;
	if (step.interval == GC_COLLECTION && step.begins)
		tally_add(&gc->generations, report, e->gc.generation, 1, 0);
	else if (step.interval == GC_COLLECTION && step.completes)
		tally_time(&gc->generations, report, e->gc.generation, e->time_ns - step.start_ns);
	else if (step.completes)
		report_check(report, vec_push(&gc->pauses.all, e->time_ns - step.start_ns));
}

static void on_handle(struct gc *gc, struct report *report, const struct mlpd_event *e)
{
	struct handles *handles = &gc->handles[e->handle.kind];
	bool destroys = e->kind == MLPD_HANDLE_DESTROY;
	struct handle_change change = {.key = {.time_ns = e->time_ns, .group = e->handle.kind},
	                               .destroys = destroys};

	if (destroys)
		handles->destroyed++;
	else
		handles->created++;
	if (!report->failed)
		report_check(report, sorter_add(&gc->changes, &change.key, sizeof(change),
		                                &report->error) == 0);
	tally_trace(&gc->traces, report, e->handle.kind + (destroys ? DESTROYED : 0), e, 1);
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct gc *gc = state;

	if (e->kind == MLPD_GC_PHASE) {
		on_gc_phase(gc, report, e);
	} else if (e->kind == MLPD_GC_MOVES) {
		gc->moves += e->moves.count;
	} else if (e->kind == MLPD_GC_RESIZE) {
		gc->resizes++;
		gc->most_bytes = MAX(gc->most_bytes, e->resize.size);
	} else if (e->handle.kind < HANDLE_KINDS) {
		on_handle(gc, report, e);
	}
}

/* Finds the peak number of handles in time order, as one thread often destroys another's. */
static void find_peak_handles(struct gc *gc, struct report *report)
{
	uint64_t live_counts[HANDLE_KINDS] = {0};
	struct handle_change change;
	int result = sorter_finish(&gc->changes, &report->error);

	while (result >= 0 && (result = sorter_next(&gc->changes, &change, &report->error)) > 0) {
		uint64_t *live = &live_counts[change.key.group],
			 *most = &gc->handles[change.key.group].most;

		if (!change.destroys)
			++*live;
		else if (*live)
			--*live;
		*most = MAX(*most, *live);
	}
	report_check(report, result == 0);
	sorter_free(&gc->changes);
}

static void end(void *state, struct report *report)
{
	struct gc *gc = state;

	find_peak_handles(gc, report);
	gc_cycles_free(&gc->cycles);
}

static void describe_pauses(struct gc *gc, json_t *figures)
{
	doc_number(figures, "pauses", gc->pauses.all.count);
	percentiles_describe(&gc->pauses, PAUSE_PREFIX, figures);
}

static void describe_generations(struct gc *gc, json_t *figures)
{
	struct columns columns = {.count = "count", .total_ns = "total_ns", .max_ns = "max_ns"};
	json_t *list = doc_list(figures, "generations");
	uint64_t major = 0;

	tally_sort(&gc->generations);
	vec_each(row, &gc->generations.rows) {
		json_t *generation = doc_object(list, NULL);

		doc_number(generation, "generation", row->key);
		tally_describe_row(row, &columns, generation);
		major += row->key ? row->count : 0;
	}
	doc_number(figures, "collections", tally_total(&gc->generations).count);
	doc_number(figures, "major_collections", major);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	static const char *const names[] = {"weak", "weaktrack", "normal", "pinned"};
	struct gc *gc = state;

	doc_number(figures, "resizes", gc->resizes);
	doc_maybe(figures, "max_heap_bytes", gc->resizes, gc->most_bytes);
	doc_number(figures, "moves", gc->moves);
	describe_generations(gc, figures);
	describe_pauses(gc, figures);

	json_t *list = doc_list(figures, "handles");
	for (size_t kind = 0; kind < HANDLE_KINDS; kind++) {
		const struct handles *handles = &gc->handles[kind];

		if (!handles->created && !handles->destroyed)
			continue;

		json_t *row = doc_object(list, NULL);
		doc_text(row, "name", names[kind]);
		doc_number(row, "created", handles->created);
		doc_number(row, "destroyed", handles->destroyed);
		doc_number(row, "max", handles->most);
		tally_describe_traces(&gc->traces, report, kind, row, "created_traces");
		tally_describe_traces(&gc->traces, report, kind + DESTROYED, row,
		                      "destroyed_traces");
	}
}

static void print_pauses(const json_t *figures, struct out *out)
{
	if (!number_at(figures, "pauses"))
		return;
	out_format(out, "\tPauses: %" PRIu64 ", in all: %" PRIu64 "us",
	           number_at(figures, "pauses"), number_at(figures, "pause_total_ns") / 1000);
	for (const struct percentile *rank = percentiles; rank->key; rank++)
		out_format(out, ", %s: %" PRIu64 "us", rank->title,
		           percentile_at(figures, PAUSE_PREFIX, rank) / 1000);
	out_char(out, '\n');
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	doc_print(out, figures,
	          "\nGC summary\n"
	          "\tGC resizes: %(resizes)d\n"
	          "\tMax heap size: %(max_heap_bytes)d\n"
	          "\tObject moves: %(moves)d\n");
	doc_each(row, figures, "generations") {
		uint64_t count = number_at(row, "count"), total_ns = number_at(row, "total_ns");

		out_format(out,
		           "\tGen%" PRIu64 " collections: %" PRIu64 ", max time: %" PRIu64
		           "us, total time: %" PRIu64 "us, average: %" PRIu64 "us\n",
		           number_at(row, "generation"), count, number_at(row, "max_ns") / 1000,
		           total_ns / 1000, average(total_ns, count) / 1000);
	}
	print_pauses(figures, out);
	doc_each(row, figures, "handles") {
		doc_print(out, row,
		          "\tGC handles %(name)s: "
		          "created: %(created)d, destroyed: %(destroyed)d, max: %(max)d\n");
		tally_print_traces(row, "created_traces", "created", options, out);
		tally_print_traces(row, "destroyed_traces", "destroyed", options, out);
	}
	section_print_lack(&section_gc, figures, out);
}

static void release(void *state)
{
	struct gc *gc = state;

	tally_free(&gc->generations);
	gc_cycles_free(&gc->cycles);
	free(gc->pauses.all.items);
	sorter_free(&gc->changes);
	tally_free(&gc->traces);
}

const struct section section_gc = {
	.name = "gc",
	.needs = KIND_BIT(MLPD_GC_PHASE),
	.events = "collections",
	.recording = "mlpd-record, or mono --profile=log:gc",
	.size = sizeof(struct gc),
	.kinds = KIND_RANGE(MLPD_GC_PHASE, MLPD_HANDLE_DESTROY),
	.traces = true,
	.on_event = on_event,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};

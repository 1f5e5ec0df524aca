/* Drives the two passes of a conversion, and routes each event to its rule. */
#include "convert/convert.h"

#include <stdlib.h>

#include "base/error.h"
#include "convert/plan.h"
#include "trace/pass.h"
#include "trace/sampling.h"

struct convert {
	struct event_source source;
	struct event_source *upstream;
	uint32_t data_version;
	VEC(struct plan *) plans;
	size_t headers_seen;
	const struct mlpd_event *header; /* read, but waiting for the held-back events */
	bool ended;
	struct conversion run;
	struct batch batch;
	struct convert_report *report;
};

/* ---- The first pass ---- */

static int begin_plan(struct convert *convert, const struct mlpd_header *header,
                      struct mlpd_error *error)
{
	struct plan *plan = calloc(1, sizeof(*plan));
	struct mlpd_header target;
	struct sampling sampling;

	if (!plan || !vec_push(&convert->plans, plan)) {
		free(plan);
		return error_memory(error);
	}
	if (mlpd_header_init(&target, convert->data_version, error) < 0 ||
	    dialect_init(&plan->from, header, error) < 0)
		return -1;
	if (!sampling_read(&sampling, header))
		return error_memory(error);
	plan->hides_sampling = (sampling.alloc_mean || sampling.native_mean) &&
	                       !dialect_header_has_strings(&target);
	target.pointer_size = header->pointer_size;
	plan->same = header->data_version == convert->data_version;
	plan->threads.has_lifetimes = dialect_has(&plan->from, HAS_LIFETIMES);
	return dialect_init(&plan->to, &target, error);
}

static bool plan_event(struct plan *plan, const struct mlpd_event *event)
{
	switch (event->kind) {
	case MLPD_BUFFER:
		dialect_set_variant(&plan->from, event->buffer.variant);
		return true;
	case MLPD_JIT:
		if (!plan->first_method)
			plan->first_method = event->jit.method;
		return true;
	case MLPD_VTABLE_LOAD:
		return plan_vtable(plan, event);
	case MLPD_GC_PHASE:
	case MLPD_GC_MOVES:
	case MLPD_SYNC:
	case MLPD_HEAP_START:
	case MLPD_HEAP_OBJECT:
		return !plan_gains(plan, HAS_MOVED_ROOTS) || plan_heap_event(&plan->heap, event);
	case MLPD_ROOTS:
		plan->heap.has_roots = true;
		return true;
	case MLPD_THREAD_START:
	case MLPD_THREAD_END:
	case MLPD_THREAD_NAME:
		return plan_thread_event(plan, event);
	case MLPD_SAMPLE:
		return plan_sample_rate(&plan->rate, event);
	case MLPD_COUNTER_INFO:
		return plan_counters(plan, &event->counter_info);
	default:
		return true;
	}
}

static int plan_batch(void *context, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	struct convert *convert = context;

	if (events->kind == MLPD_HEADER && begin_plan(convert, events->header, error) < 0)
		return -1;

	struct plan *plan = convert->plans.items[convert->plans.count - 1];
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (e->kind == MLPD_ALLOC && plan->hides_sampling)
			return error_set(
				error, MLPD_ERROR_INVALID, 0,
				"its allocations are sampled, and below data version 13 the "
				"header cannot say so");
		if (!plan_event(plan, e))
			return error_memory(error);
	}
	return 0;
}

static int make_plans(struct convert *convert, struct mlpd_error *error)
{
	struct pass first = {.batch = plan_batch, .context = convert};

	if (pass_run(convert->upstream, first, error) < 0)
		return -1;
	vec_each(plan, &convert->plans)
		if (!threads_finish(&(*plan)->threads))
			return error_memory(error);
	return 0;
}

static void free_plan(struct plan *plan)
{
	map_free(&plan->performance);
	time_map_free(&plan->vtables_by_id);
	free(plan->vtables.items);
	map_free(&plan->heap.progress);
	vec_each(moves, &plan->heap.late)
		free(moves->all.items);
	table_free(&plan->heap.late);
	threads_free(&plan->threads);
	time_map_free(&plan->thread_starts);
	time_map_free(&plan->thread_names);
	map_free(&plan->rate.last_ns);
	free(plan);
}

/* ---- The second pass ---- */

static void end_conversion(struct conversion *run)
{
	map_free(&run->announced);
	convert_heap_free(run);
	callstacks_free(&run->stacks);
	*run = (struct conversion){0};
}

static int begin_conversion(struct convert *convert, const struct mlpd_event *header,
                            struct mlpd_error *error)
{
	if (convert->headers_seen == convert->plans.count)
		return error_changed(error);
	end_conversion(&convert->run);
	convert->run = (struct conversion){.plan = convert->plans.items[convert->headers_seen++],
	                                   .report = convert->report,
	                                   .batch = &convert->batch,
	                                   .stacks.stack_size = sizeof(struct callstack),
	                                   .time_ns = header->time_ns};
	convert_header(&convert->run, header);
	return 0;
}

static void convert_event(struct conversion *run, const struct mlpd_event *event)
{
	switch (event->kind) {
	case MLPD_CLASS_LOAD:
	case MLPD_VTABLE_LOAD:
		convert_vtables_load(run, event);
		break;
	case MLPD_ALLOC:
		convert_vtables_use(run, event);
		break;
	case MLPD_GC_PHASE:
	case MLPD_GC_MOVES:
	case MLPD_ROOTS:
	case MLPD_SYNC:
	case MLPD_HEAP_START:
	case MLPD_HEAP_OBJECT:
	case MLPD_HEAP_END:
		convert_heap(run, event);
		break;
	case MLPD_THREAD_START:
	case MLPD_THREAD_END:
	case MLPD_THREAD_NAME:
	case MLPD_ENTER:
	case MLPD_LEAVE:
	case MLPD_UNWIND:
		convert_threads(run, event);
		break;
	default:
		convert_emit(run, event);
	}
}

static int next(struct event_source *source, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct convert *convert = (struct convert *)source;
	struct conversion *run = &convert->run;
	struct batch *batch = &convert->batch;

	batch->events.count = 0;
	arena_reset(&batch->arena);
	while (!batch->events.count && !batch->failed) {
		if (convert->header) {
			if (begin_conversion(convert, convert->header, error) < 0)
				return -1;
			convert->header = NULL;
			break;
		}
		if (convert->ended)
			return 0;

		int result = convert->upstream->next(convert->upstream, events, count, error);
		if (result < 0)
			return -1;
		if (!result || (*events)->kind == MLPD_HEADER) {
			convert->ended = !result;
			convert->header = result ? *events : NULL;
			convert_heap_finish(run);
		} else if (run->plan->same) {
			return 1;
		} else {
			for (size_t i = 0; i < *count; i++)
				convert_event(run, &(*events)[i]);
		}
	}
	*events = batch->events.items;
	*count = batch->events.count;
	return batch->failed ? error_memory(error) : 1;
}

static int rewind_source(struct event_source *source, struct mlpd_error *error)
{
	struct convert *convert = (struct convert *)source;

	end_conversion(&convert->run);
	convert->headers_seen = 0;
	convert->header = NULL;
	convert->ended = false;
	*convert->report = (struct convert_report){0};
	return convert->upstream->rewind(convert->upstream, error);
}

struct event_source *convert_open(struct event_source *upstream, uint32_t data_version,
                                  struct convert_report *report, struct mlpd_error *error)
{
	struct convert *convert = malloc(sizeof(*convert));

	if (!convert) {
		error_memory(error);
		return NULL;
	}
	*convert = (struct convert){.source = {.next = next, .rewind = rewind_source},
	                            .upstream = upstream,
	                            .data_version = data_version,
	                            .report = report};
	if (make_plans(convert, error) == 0 && rewind_source(&convert->source, error) == 0)
		return &convert->source;
	convert_close(&convert->source);
	return NULL;
}

void convert_close(struct event_source *source)
{
	struct convert *convert = (struct convert *)source;

	if (!convert)
		return;
	end_conversion(&convert->run);
	vec_each(plan, &convert->plans)
		free_plan(*plan);
	free(convert->plans.items);
	free(convert->batch.events.items);
	arena_free(&convert->batch.arena);
	free(convert);
}

/* Plans a filter in one or two passes, then routes each event to the rule for its kind. */
#include "filter/filter.h"

#include <stdlib.h>

#include "base/error.h"
#include "filter/span_filter.h"
#include "trace/pass.h"

#define KEPT_EVENTS 192 /* per output batch */
#define LONG_RUN 16

/* ---- An extra pass, for a window that depends on the end of the trace ---- */

static int find_ends(struct filter *filter, struct mlpd_error *error)
{
	struct trace_index index = {0};
	int result = trace_index_read(&index, filter->upstream, error);

	vec_each(process, &index.processes)
		if (result == 0 && !vec_push(&filter->ends, (*process)->last_ns))
			result = error_memory(error);
	trace_index_free(&index);
	return result;
}

/* ---- The first pass ---- */

static int begin_plan(struct filter *filter, const struct mlpd_header *header,
                      struct mlpd_error *error)
{
	size_t number = filter->plans.count;
	uint64_t last_ns = number < filter->ends.count ? filter->ends.items[number] : 0;
	struct window window;

	if (window_place(&filter->selection->window, header, MAX(last_ns, header->zero_ns), &window,
	                 error) < 0)
		return -1;
	return vec_push(&filter->windows, window) &&
	                       vec_push(&filter->plans, (struct filter_plan){0})
	               ? 0
	               : error_memory(error);
}

int filter_plan_batch(struct filter *filter, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	if (trace_index_add(&filter->index, events, count, error) < 0)
		return -1;
	if (events->kind == MLPD_HEADER)
		return begin_plan(filter, events->header, error);

	struct filter_plan *plan = &filter->plans.items[filter->plans.count - 1];
	uint64_t zero_ns = filter->index.processes.items[filter->plans.count - 1]->header.zero_ns;
	int64_t first_ns = filter->first_ns, last_ns = filter->last_ns;
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		int64_t since_ns = (int64_t)(e->time_ns - zero_ns);
		struct gc_step gc;

		first_ns = MIN(first_ns, since_ns);
		if (e->flags & MLPD_HAS_STEPS)
			since_ns = (int64_t)(e->call.last_ns - zero_ns);
		last_ns = MAX(last_ns, since_ns);
		if ((e == events || e->thread != e[-1].thread) &&
		    !map_set(&filter->thread_ids, e->thread, 1))
			return error_memory(error);
		if (KIND_BIT(e->kind) & GC_CYCLE_KINDS && !gc_cycles_add(&plan->gc_cycles, e, &gc))
			return error_memory(error);
		if (e->kind == MLPD_COUNTER_VALUES &&
		    !counter_baseline_add(&plan->baseline, e,
		                          filter->windows.items[filter->plans.count - 1].from_ns))
			return error_memory(error);
	}
	filter->first_ns = first_ns;
	filter->last_ns = last_ns;
	return thread_spans_add(&plan->threads, events, count) ? 0 : error_memory(error);
}

static int plan_and_digest(void *context, const struct mlpd_event *events, size_t count,
                           struct mlpd_error *error)
{
	struct filter *filter = context;

	if (filter_plan_batch(filter, events, count, error) < 0)
		return -1;

	struct digest_context where = {.process = filter->plans.count - 1};
	const struct process *process = filter->index.processes.items[where.process];
	where.dialect = &process->dialect;
	if (filter->output == FILTER_PAYLOADS) {
		where.copy_from_ns = filter->windows.items[where.process].from_ns;
		where.copy_to_ns = filter->windows.items[where.process].to_ns;
	}
	digests_add(&filter->digests, &where, events, count);
	return 0;
}

/* Without --type, class patterns select allocations, and method patterns events with a stack. */
static uint64_t wanted_types(const struct selection *selection, const struct name_matches *matches)
{
	uint64_t types = selection->types;

	if (!types && matches->given[TARGET_CLASS])
		types = KIND_BIT(MLPD_ALLOC) | KINDS_NATIVE;
	if (!types)
		types = matches->given[TARGET_METHOD] & INCLUDED ? KINDS_STACKED : KINDS_ALL;
	return types & ~selection->not_types;
}

/* A throw needs the names of classes only if an annotation gives it a class. */
static uint64_t naming_types(const struct trace_index *index, uint64_t types)
{
	uint64_t classes = 0;

	vec_each(process, &index->processes)
		if ((*process)->has_thrown_classes && types & KIND_BIT(MLPD_THROW))
			classes = KIND_BIT(MLPD_CLASS_LOAD);
	return classes | kind_set_needed_by((types & index->kinds) | classes);
}

static void enter_process(struct filter *filter, size_t number)
{
	struct filter_state *state = &filter->state;

	state->process = filter->index.processes.items[number];
	state->from_ns = filter->windows.items[number].from_ns;
	state->to_ns = filter->windows.items[number].to_ns;
	state->thread_known = false;
	filter->plan = &filter->plans.items[number];
}

/* False when memory runs out. */
static bool decide_fates(struct filter *filter)
{
	vec_each(digest, &filter->digests.all) {
		enter_process(filter, digest->process);
		digest->fate = runs_fate_of(&filter->state, digest,
		                            table_find(&filter->plan->threads.all, digest->thread));
		if (digest->fate != BUFFER_DECODED && !vec_push(&filter->encoded, digest->offset))
			return false;
	}
	return true;
}

/* ---- An extra pass, for the native heap ---- */

static int begin_blocks(void *filter, size_t number, struct mlpd_error *error)
{
	(void)error;
	enter_process(filter, number);
	return 0;
}

static int plan_blocks(void *context, const struct mlpd_event *events, size_t count,
                       struct mlpd_error *error)
{
	struct filter *filter = context;

	for (const struct mlpd_event *e = events; e < events + count; e++)
		if (KIND_BIT(e->kind) & KINDS_NATIVE &&
		    native_filter_plan(&filter->plan->blocks, &filter->state, e, error) < 0)
			return -1;
	return 0;
}

static int end_blocks(void *context, struct mlpd_error *error)
{
	struct filter *filter = context;

	return native_filter_finish(&filter->plan->blocks, &filter->state, error);
}

/* ---- The output passes ---- */

static void write_annotations(struct filter *filter, const struct mlpd_event *like)
{
	struct filter_state *state = &filter->state;
	const struct name_matches *matches = &state->matches;
	bool windowed = state->from_ns || state->to_ns != UINT64_MAX;

	if (state->from_ns)
		filter_state_annotate(state, like, ANNOTATION_FROM, state->from_ns);
	if (state->to_ns != UINT64_MAX)
		filter_state_annotate(state, like, ANNOTATION_TO, state->to_ns);

	if (filter->plan->blocks.peak_ns && !state->process->peak_ns)
		filter_state_annotate(state, like, ANNOTATION_PEAK, filter->plan->blocks.peak_ns);

	/* Without this annotation, a limit on a dropped kind would pass as a recorded zero. */
	uint64_t dropped =
		filter->index.kinds & KINDS_ALL & ~(state->types | KINDS_NAMING | KINDS_NATIVE);
	if (dropped)
		filter_state_annotate(state, like, ANNOTATION_WITHOUT, dropped);

	if (state->process->marks_spans && name_matches_split_spans(matches))
		filter_state_annotate(state, like, ANNOTATION_PARTIAL, 0);

	/* The samples that show an address to be a wait may be among those dropped. */
	if (state->types & KIND_BIT(MLPD_SAMPLE) &&
	    (windowed || matches->given[TARGET_THREAD] || matches->given[TARGET_METHOD] ||
	     matches->given[TARGET_SPAN]))
		vec_each(ip, &state->process->idle.waits)
			filter_state_annotate(state, like, ANNOTATION_IDLE, *ip);
}

static void on_sample(struct filter *filter, const struct mlpd_event *e)
{
	struct filter_state *state = &filter->state;

	if (!(state->types & KIND_BIT(MLPD_SAMPLE)) || !filter_state_in_window(state, e->time_ns))
		return;
	if (!filter_state_keeps_work(state, thread_of(e), e->time_ns))
		filter->threadless_samples += !thread_of(e);
	else if (filter_state_keeps_sampled(state, e))
		filter_state_select(state, e);
}

/* A pause stops every thread, so thread patterns do not apply to GC events. */
static void on_gc_event(struct filter *filter, const struct mlpd_event *e)
{
	struct filter_state *state = &filter->state;
	uint64_t types = state->types;
	struct gc_step gc = {0};

	state->failed |= !gc_cycles_add(&filter->plan->gc_cycles, e, &gc);
	if (gc.has_snapshot && types & KINDS_SNAPSHOT) {
		types |= KIND_BIT(MLPD_ROOTS) | KIND_BIT(MLPD_GC_MOVES);
		/* Older roots are found through the moves, up to the last phase of the pause. */
		if (!dialect_has(&state->process->dialect, HAS_ROOT_RANGES))
			types |= KIND_BIT(MLPD_GC_PHASE);
	}
	if (types & KIND_BIT(e->kind) && filter_state_in_window(state, gc.cycle_ns))
		filter_state_select(state, e);
}

/* An annotation that only describes other events goes where they go. */
static bool keeps_annotation(struct filter *filter, enum annotation_kind kind,
                             const struct mlpd_event *e)
{
	struct filter_state *state = &filter->state;
	struct gc_step gc;

	switch (kind) {
	case ANNOTATION_THROWN:
		return state->types & KIND_BIT(MLPD_THROW) &&
		       filter_state_in_window(state, e->time_ns) &&
		       filter_state_keeps_work(state, e->thread, e->time_ns);
	case ANNOTATION_COMPILING:
		return state->types & KIND_BIT(MLPD_SAMPLE);
	case ANNOTATION_FIELD:
	case ANNOTATION_DELEGATE:
		state->failed |= !gc_cycles_add(&filter->plan->gc_cycles, e, &gc);
		return state->types & KIND_BIT(MLPD_HEAP_OBJECT) &&
		       filter_state_in_window(state, gc.cycle_ns);
	case ANNOTATION_STATIC:
	case ANNOTATION_THREAD_STATIC:
		return (state->types | filter->naming_types) & KIND_BIT(MLPD_ROOT_RANGE_ADD);
	default:
		return kind != ANNOTATION_AGAIN && !annotation_is_of_spans(kind);
	}
}

static void on_naming_event(struct filter *filter, const struct mlpd_event *e)
{
	struct filter_state *state = &filter->state;
	uint64_t bit = KIND_BIT(e->kind);
	struct annotation annotation = annotation_read(e);

	if (annotation_is_of_spans(annotation.kind))
		span_filter_on_annotation(state, annotation, e);
	if (!keeps_annotation(filter, annotation.kind, e))
		return;
	if (annotation.kind || bit & (state->types | filter->naming_types))
		filter_state_keep(state, e);
	state->selected |=
		bit & state->types && !annotation.kind && filter_state_in_window(state, e->time_ns);
}

/*
 * Only buffers that have a digest come with their payload. A dropped one is held back like any
 * other, and the buffer that follows it directly then takes its place.
 */
static void on_buffer(struct filter *filter, const struct mlpd_event *e)
{
	struct filter_state *state = &filter->state;
	bool kept = e->buffer.variant; /* a buffer that switches to another layout always is */

	state->buffer = *e;
	if (e->flags & MLPD_HAS_PAYLOAD) {
		const struct digest *digest = digests_find(&filter->digests, e->stored.offset);

		if (!filter->needs_annotations &&
		    runs_take_digest(state, digest, digests_methods(&filter->digests, digest))) {
			kept = digest->fate == BUFFER_COPIED;
		} else {
			state->buffer.flags = 0;
			payload_begin(&filter->payload, &state->process->header, e);
		}
	}
	if (kept) {
		state->buffer.kind = 0;
		filter_state_keep(state, e);
	}
}

static int on_event(struct filter *filter, const struct mlpd_event *e, struct mlpd_error *error)
{
	struct filter_state *state = &filter->state;
	uint64_t bit = KIND_BIT(e->kind);

	if (e->kind == MLPD_BUFFER) {
		on_buffer(filter, e);
		return 0;
	}
	if (unlikely(filter->needs_annotations))
		write_annotations(filter, e);
	filter->needs_annotations = false;
	if (filter_state_thread_event(state, e, error) < 0)
		return -1;
	if (bit & KINDS_NATIVE)
		native_filter_on_event(&filter->plan->blocks, state, e);
	if (kinds[e->kind].owner == OWNER_THREAD && !(bit & (KINDS_NAMING | GC_CYCLE_KINDS)))
		return 0;

	struct mlpd_event copy = *e;
	if (e->kind == MLPD_COUNTER_VALUES)
		state->failed |= !counter_baseline_apply(
			&filter->plan->baseline, &state->process->counters, &copy, &state->arena);
	if (bit & KINDS_NAMING)
		on_naming_event(filter, e);
	else if (bit & GC_CYCLE_KINDS)
		on_gc_event(filter, e);
	else if (e->kind == MLPD_SAMPLE)
		on_sample(filter, e);
	else if (bit & KINDS_COVERAGE && state->types & bit)
		filter_state_keep(state, e);
	else if (state->types & bit && filter_state_in_window(state, e->time_ns))
		filter_state_select(state, &copy);
	state->selected |= bit & KINDS_COVERAGE & filter->selection->types;
	return 0;
}

static bool has_more(const struct filter *filter)
{
	return filter->next != filter->end || filter->steps.next != filter->steps.end;
}

static int filter_next_event(struct filter *filter, struct mlpd_error *error)
{
	struct step_run *steps = &filter->steps;
	struct mlpd_event call;

	if (steps->next != steps->end) {
		runs_take_steps(&filter->state, steps);
		if (steps->next == steps->end)
			return 0;
		call = event_from_step(steps->thread, steps->time_ns, steps->next++);
		steps->time_ns = call.time_ns;
		return on_event(filter, &call, error);
	}

	const struct mlpd_event *e = filter->next++;
	if (!(e->flags & MLPD_HAS_STEPS))
		return on_event(filter, e, error);
	*steps = (struct step_run){e->call.steps, e->call.steps + e->call.count, e->thread,
	                           e->time_ns, e->call.last_ns};
	call = event_from_step(e->thread, e->time_ns,
	                       &(struct mlpd_step){.method = e->call.method, .kind = e->kind});
	return on_event(filter, &call, error);
}

static int begin_process(struct filter *filter, struct mlpd_error *error)
{
	if (filter->headers_seen == filter->plans.count)
		return error_changed(error);
	enter_process(filter, filter->headers_seen++);
	native_filter_rewind(&filter->plan->blocks);
	filter->plan->baseline.count = 0;
	gc_cycles_rewind(&filter->plan->gc_cycles);
	filter->needs_annotations = true;
	filter_state_keep(&filter->state, filter->next++);
	return 0;
}

static int read_batch(struct filter *filter, size_t *count, struct mlpd_error *error)
{
	int result = payload_next(&filter->payload, &filter->next, count, error);

	if (result == 0)
		result = filter->upstream->next(filter->upstream, &filter->next, count, error);
	if (result <= 0)
		*count = 0;
	filter->end = *count ? filter->next + *count : filter->next;
	return result;
}

/* How many allocations from `next` on are kept as they are. They are consumed. */
static size_t take_allocs(struct filter *filter)
{
	size_t count = 0;

	if (filter->steps.next == filter->steps.end && filter->next->kind == MLPD_ALLOC &&
	    !filter->needs_annotations)
		count = runs_take_allocs(&filter->state, filter->next, filter->end);
	filter->next += count;
	return count;
}

/*
 * Filters part of an upstream batch, which must outlive the kept events. 0 at the end. A long run
 * that is kept as it is is not copied to the kept events, but follows them as `run`.
 */
static int filter_batch(struct filter *filter, struct mlpd_error *error)
{
	size_t count = 0;

	if (!has_more(filter) && read_batch(filter, &count, error) < 0)
		return -1;

	bool ended = !has_more(filter);
	if (filter->plan && (ended || (count && filter->next->kind == MLPD_HEADER))) {
		filter_state_end_process(&filter->state);
		filter->plan = NULL;
	} else if (ended) {
		return 0;
	} else if (!filter->plan) {
		return begin_process(filter, error) < 0 ? -1 : 1;
	}
	while (filter->plan && has_more(filter) && filter->state.events.count < KEPT_EVENTS) {
		size_t allocs = take_allocs(filter);

		if (allocs >= LONG_RUN) {
			filter->run = allocs;
			break;
		}
		for (size_t i = allocs; i; i--)
			filter_state_keep(&filter->state, filter->next - i);
		if (!allocs && filter_next_event(filter, error) < 0)
			return -1;
	}
	return 1;
}

static int next(struct event_source *source, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct filter *filter = (struct filter *)source;
	struct filter_state *state = &filter->state;
	int result = 1;

	state->events.count = 0;
	arena_reset(&state->arena);
	while (result > 0 && !state->events.count && !filter->run && !state->failed)
		result = filter_batch(filter, error);
	*events = state->events.items;
	*count = state->events.count;
	if (!*count && filter->run) {
		*events = filter->next - filter->run;
		*count = filter->run;
		filter->run = 0;
	}
	return state->failed ? error_memory(error) : result;
}

static int rewind_filter(struct event_source *source, struct mlpd_error *error)
{
	struct filter *filter = (struct filter *)source;

	filter_state_end_process(&filter->state);
	filter->next = filter->end = NULL;
	filter->steps = (struct step_run){0};
	filter->plan = NULL;
	filter->payload.cursor = (struct cursor){0};
	filter->run = filter->headers_seen = filter->threadless_samples = 0;
	if (filter->upstream->rewind(filter->upstream, error) < 0)
		return -1;
	return event_source_keep_encoded(filter->upstream, filter->encoded.items,
	                                 filter->encoded.count, error);
}

void filter_create(struct filter *filter, struct event_source *upstream,
                   struct selection *selection, enum filter_output output)
{
	*filter = (struct filter){.source = {.next = next, .rewind = rewind_filter},
	                          .upstream = upstream,
	                          .selection = selection,
	                          .output = output,
	                          .state = filter_state_create()};
	filter->state.gives_steps = output >= FILTER_STEPS;
}

int filter_end_plan(struct filter *filter, struct mlpd_error *error)
{
	struct filter_state *state = &filter->state;
	struct pass blocks = {
		.begin = begin_blocks, .batch = plan_blocks, .end = end_blocks, .context = filter};

	if (trace_index_finish(&filter->index, error) < 0)
		return -1;
	if (!selection_match(filter->selection, &filter->index, &filter->thread_ids,
	                     &state->matches))
		return error_memory(error);
	map_free(&filter->thread_ids);

	int read = span_filter_plan(filter->upstream, &filter->index, filter->selection,
	                            filter->windows.items, &state->matches, error);
	if (read < 0)
		return -1;
	state->knows_spans = read;
	state->types = wanted_types(filter->selection, &state->matches);
	filter->naming_types = naming_types(&filter->index, state->types);
	if (!(filter->index.kinds & KINDS_NATIVE))
		return decide_fates(filter) ? 0 : error_memory(error);
	return state->types & filter->index.kinds & KINDS_NATIVE
	               ? pass_again(filter->upstream, filter->plans.count, blocks, error)
	               : 0;
}

int filter_plan(struct filter *filter, struct mlpd_error *error)
{
	struct pass first = {.batch = plan_and_digest, .context = filter};

	if (window_needs_end(&filter->selection->window) && find_ends(filter, error) < 0)
		return -1;
	if (pass_run(filter->upstream, first, error) < 0 || filter_end_plan(filter, error) < 0)
		return -1;
	return rewind_filter(&filter->source, error);
}

void filter_free(struct filter *filter)
{
	vec_each(plan, &filter->plans) {
		table_free(&plan->threads.all);
		gc_cycles_free(&plan->gc_cycles);
		counter_baseline_free(&plan->baseline);
		native_filter_free(&plan->blocks);
	}
	free(filter->plans.items);
	free(filter->windows.items);
	free(filter->ends.items);
	map_free(&filter->thread_ids);
	digests_free(&filter->digests);
	free(filter->encoded.items);
	arena_free(&filter->payload.arena);
	filter_state_free(&filter->state);
	trace_index_free(&filter->index);
}

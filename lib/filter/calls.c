/*
 * Filters calls and the events under them. The output shows a thread's stack whole or not at all:
 * at the edge of a window or of a chosen method, all its frames are entered or left at once. So
 * each moment keeps its stack, and no frame is charged with time that it did not have.
 */
#include "filter/calls.h"

#include <stdlib.h>

#include "trace/kind_set.h"
#include "trace/site.h"
#include "wire/event_extras.h"

struct filter_state filter_state_create(void)
{
	return (struct filter_state){.stacks.stack_size = sizeof(struct filter_thread)};
}

void filter_state_keep(struct filter_state *state, const struct mlpd_event *event)
{
	if (unlikely(state->buffer.kind)) {
		state->failed |= !vec_push(&state->events, state->buffer);
		state->buffer.kind = 0;
	}
	state->failed |= !vec_push(&state->events, *event);
}

void filter_state_select(struct filter_state *state, const struct mlpd_event *event)
{
	state->selected = true;
	filter_state_keep(state, event);
}

void filter_state_annotate(struct filter_state *state, const struct mlpd_event *like,
                           enum annotation_kind kind, uint64_t value)
{
	struct mlpd_event event = {.time_ns = like->time_ns, .thread = like->thread};

	if (!kind_exists(&state->process->dialect, MLPD_SYMBOL))
		return;
	state->failed |= !annotation_write(
		&event, (struct annotation){.kind = kind, .value = value}, &state->arena);
	filter_state_keep(state, &event);
}

bool filter_state_keeps_thread(struct filter_state *state, uint64_t id, uint64_t time_ns)
{
	const struct name_matches *matches = &state->matches;
	struct thread *thread = &state->thread;

	if (!matches->given[TARGET_THREAD])
		return true;
	if (!state->thread_known || thread->id != id || time_ns < thread->first_ns ||
	    time_ns > thread->last_ns) {
		*thread = threads_at(&state->process->threads, id, time_ns);
		state->thread_known = true;
		state->thread_kept =
			name_matches_keep(matches, TARGET_THREAD,
		                          name_matches_get(matches, TARGET_THREAD, thread->name) |
		                                  (uint32_t)map_get(&matches->by_thread_id, id));
	}
	return state->thread_kept;
}

/* Also gives the last time at which the answer holds. */
static bool keeps_spans_at(struct filter_state *state, uint64_t thread, uint64_t time_ns,
                           uint64_t *last_ns)
{
	uint32_t match = 0;

	*last_ns = UINT64_MAX;
	for (enum span_kind kind = 0; state->matches.given[TARGET_SPAN] && kind < SPAN_KINDS;
	     kind++) {
		struct span_moment moment = spans_at(&state->process->spans[kind], thread, time_ns);

		match |= moment.span ? moment.span->match : 0;
		*last_ns = MIN(*last_ns, moment.last_ns);
	}
	return name_matches_keep(&state->matches, TARGET_SPAN, match);
}

bool filter_state_keeps_work(struct filter_state *state, uint64_t thread, uint64_t time_ns)
{
	return filter_state_keeps_thread(state, thread, time_ns) &&
	       keeps_spans_at(state, thread, time_ns, &(uint64_t){0});
}

static uint32_t method_match(struct filter_state *state, uint64_t method, uint64_t time_ns)
{
	if (!state->matches.given[TARGET_METHOD])
		return 0;
	return name_matches_get(&state->matches, TARGET_METHOD,
	                        process_name(state->process, ROLE_METHOD, method, time_ns));
}

static uint32_t backtrace_match(struct filter_state *state, const uint64_t *methods, size_t depth,
                                uint64_t time_ns)
{
	uint32_t match = 0;

	for (size_t i = 0; state->matches.given[TARGET_METHOD] && i < depth; i++)
		match |= method_match(state, methods[i], time_ns);
	return match;
}

/* The match bits of the outermost `depth` frames. */
static uint32_t frames_match(const struct filter_thread *thread, size_t depth)
{
	uint32_t match = 0;

	if (thread->included_depth && thread->included_depth <= depth)
		match |= INCLUDED;
	if (thread->excluded_depth && thread->excluded_depth <= depth)
		match |= EXCLUDED;
	return match;
}

static uint32_t stack_match(const struct filter_thread *thread)
{
	return frames_match(thread, thread->stack.frames.count);
}

bool filter_state_keeps_sampled(struct filter_state *state, const struct mlpd_event *e)
{
	uint32_t match =
		backtrace_match(state, e->sample.stack.methods, e->sample.stack.depth, e->time_ns);

	if (state->matches.given[TARGET_METHOD] && e->sample.count) {
		struct code_location location = code_map_locate_sample(state->process, e);

		match |= name_matches_get(&state->matches, TARGET_METHOD, location.name);
	}
	return name_matches_keep(&state->matches, TARGET_METHOD, match);
}

static void keep_call(struct filter_state *state, const struct callstack *stack,
                      enum mlpd_kind kind, size_t depth, uint64_t time_ns)
{
	struct mlpd_event event = {.kind = kind, .time_ns = time_ns, .thread = stack->thread};

	event.call.method = stack->frames.items[depth].method;
	filter_state_keep(state, &event);
}

/* A frame that is only context, or is back after a gap, must not count as another call. */
static void show_stack(struct filter_state *state, struct filter_thread *thread, uint64_t time_ns)
{
	const struct callstack *stack = &thread->stack;
	struct mlpd_event now = {.time_ns = time_ns, .thread = stack->thread};
	size_t context = thread->counted;

	for (size_t depth = context + 1; depth <= stack->frames.count; depth++)
		if (!name_matches_keep(&state->matches, TARGET_METHOD, frames_match(thread, depth)))
			context = depth;
	for (size_t depth = 0; depth < stack->frames.count; depth++) {
		keep_call(state, stack, MLPD_ENTER, depth, time_ns);
		if (depth + 1 == context)
			filter_state_annotate(state, &now, ANNOTATION_AGAIN, 0);
	}
	thread->counted = stack->frames.count;
	thread->is_shown = state->selected = true;
}

static void leave_above(struct filter_state *state, const struct filter_thread *thread,
                        size_t depth, uint64_t time_ns)
{
	for (size_t top = thread->stack.frames.count; thread->is_shown && top > depth; top--)
		keep_call(state, &thread->stack, MLPD_LEAVE, top - 1, time_ns);
}

static void hide_stack(struct filter_state *state, struct filter_thread *thread, uint64_t time_ns)
{
	leave_above(state, thread, 0, time_ns);
	thread->is_shown = false;
}

bool filter_state_wants_calls(struct filter_state *state, const struct callstack *stack,
                              uint32_t match, uint64_t time_ns)
{
	return state->types & KINDS_CALL &&
	       name_matches_keep(&state->matches, TARGET_METHOD, match) &&
	       filter_state_keeps_work(state, stack->thread, time_ns);
}

/* Shows or hides the stack at each edge of a span, from `from_ns` to just before `to_ns`. */
static void follow_spans(struct filter_state *state, struct filter_thread *thread, uint64_t from_ns,
                         uint64_t to_ns)
{
	const struct callstack *stack = &thread->stack;

	for (uint64_t time_ns = from_ns, last_ns; time_ns < to_ns; time_ns = last_ns + 1) {
		if (!filter_state_wants_calls(state, stack, stack_match(thread), time_ns))
			hide_stack(state, thread, time_ns);
		else if (!thread->is_shown)
			show_stack(state, thread, time_ns);
		keeps_spans_at(state, stack->thread, time_ns, &last_ns);
		last_ns = MIN(last_ns, to_ns - 1);
	}
}

/* Shows or hides the stack for the time between the thread's previous event and `time_ns`. */
static void advance_time(struct filter_state *state, struct filter_thread *thread,
                         uint64_t previous_ns, uint64_t time_ns)
{
	const struct callstack *stack = &thread->stack;

	if (!stack->frames.count || stack->last_ns < state->from_ns || previous_ns >= state->to_ns)
		return;
	if (state->matches.given[TARGET_SPAN])
		follow_spans(state, thread, MAX(previous_ns, state->from_ns),
		             MIN(time_ns, state->to_ns));
	else if (!filter_state_wants_calls(state, stack, stack_match(thread), time_ns))
		hide_stack(state, thread, previous_ns);
	else if (!thread->is_shown)
		show_stack(state, thread, MAX(previous_ns, state->from_ns));
	if (time_ns >= state->to_ns)
		hide_stack(state, thread, state->to_ns);
}

static void on_enter(struct filter_state *state, struct filter_thread *thread,
                     const struct mlpd_event *e)
{
	const struct callstack *stack = &thread->stack;
	size_t depth = stack->frames.count + 1;
	uint32_t match = stack_match(thread) | method_match(state, e->call.method, e->time_ns);

	if (match & INCLUDED && !thread->included_depth)
		thread->included_depth = depth;
	if (match & EXCLUDED && !thread->excluded_depth)
		thread->excluded_depth = depth;
	if (!filter_state_in_window(state, stack->last_ns) ||
	    !filter_state_wants_calls(state, stack, match, e->time_ns)) {
		hide_stack(state, thread, stack->last_ns);
		/* A call counts for the span in which it was made. */
		if (!keeps_spans_at(state, stack->thread, e->time_ns, &(uint64_t){0}))
			thread->counted = depth;
		return;
	}
	if (!thread->is_shown)
		show_stack(state, thread, stack->last_ns);
	thread->counted = depth;
	filter_state_keep(state, e);
}

/* The output has no stray leave, and no leave that closes more than one frame. */
static void on_leave(struct filter_state *state, struct filter_thread *thread,
                     const struct mlpd_event *e, size_t depth)
{
	if (depth == thread->stack.frames.count)
		return;
	leave_above(state, thread, depth + 1, e->time_ns);
	if (thread->is_shown)
		filter_state_keep(state, e);
	if (!depth)
		thread->is_shown = false;
	thread->counted = MIN(thread->counted, depth);
	if (thread->included_depth > depth)
		thread->included_depth = 0;
	if (thread->excluded_depth > depth)
		thread->excluded_depth = 0;
}

static bool keeps_class(struct filter_state *state, const struct mlpd_event *e)
{
	struct class_id klass = class_id_of(e->alloc.klass, e->alloc.vtable);
	const char *name = process_name(state->process, klass.role, klass.id, e->time_ns);

	return name_matches_keep(&state->matches, TARGET_CLASS,
	                         name_matches_get(&state->matches, TARGET_CLASS, name));
}

bool filter_state_keeps_event(struct filter_state *state, uint32_t open_frames_match,
                              const struct mlpd_event *e)
{
	if (!(state->types & KIND_BIT(e->kind)) || !filter_state_in_window(state, e->time_ns) ||
	    !filter_state_keeps_work(state, e->thread, e->time_ns))
		return false;
	if (native_plain_kind(e->kind) == MLPD_ALLOC && state->matches.given[TARGET_CLASS] &&
	    !keeps_class(state, e))
		return false;

	struct stack_view backtrace = site_stack(NULL, e);
	uint32_t match = open_frames_match;
	if (backtrace.depth)
		match = backtrace_match(state, backtrace.methods, backtrace.depth, e->time_ns);
	else if (e->kind == MLPD_CLAUSE)
		match |= method_match(state, e->clause.method, e->time_ns);
	return name_matches_keep(&state->matches, TARGET_METHOD, match);
}

/* Keeps the event. If the output hides the open frames, they become the event's backtrace. */
static void keep_with_stack(struct filter_state *state, const struct filter_thread *thread,
                            const struct mlpd_event *e)
{
	struct stack_view view = site_stack(&thread->stack, e);
	struct mlpd_event copy = *e;

	if (!view.is_backtrace && view.depth && !thread->is_shown &&
	    kind_takes_stack(&state->process->dialect, e->kind)) {
		uint64_t *methods = arena_alloc(&state->arena, view.depth, sizeof(*methods));

		state->failed |= !methods;
		for (size_t i = 0; methods && i < view.depth; i++)
			methods[i] = view.frames[i].method;
		copy.flags |= MLPD_HAS_STACK;
		event_set_stack_id(&copy, 0);
		*(struct mlpd_stack *)kind_stack(&copy) =
			(struct mlpd_stack){.methods = methods, .depth = view.depth};
	}
	filter_state_select(state, &copy);
}

/*
 * Call after a thread's last event. If the end of its wait was lost, the events that show the loss
 * may have been dropped, so end the wait at its start. True if a kept wait is still on.
 */
static bool end_thread(struct filter_state *state, struct filter_thread *thread)
{
	const struct callstack *stack = &thread->stack;
	struct mlpd_event end = {
		.kind = MLPD_MONITOR,
		.time_ns = stack->wait.start_ns,
		.thread = stack->thread,
		.monitor = {.phase = MLPD_MONITOR_ACQUIRED, .object = stack->wait.object}};

	hide_stack(state, thread, stack->last_ns);
	if (!stack->wait.is_open || !thread->keeps_wait)
		return false;
	if (stack->wait.has_run_on)
		filter_state_keep(state, &end);
	return !stack->wait.has_run_on;
}

/* A lock wait is kept or dropped whole, according to where it began. */
static void follow_change(struct filter_state *state, struct filter_thread *thread,
                          const struct mlpd_event *e, const struct stack_change *change)
{
	switch (change->action) {
	case STACK_PUSH:
		on_enter(state, thread, e);
		break;
	case STACK_POP:
		on_leave(state, thread, e, change->depth);
		break;
	case STACK_BEGIN_WAIT:
		thread->keeps_wait = filter_state_keeps_event(state, stack_match(thread), e);
		if (thread->keeps_wait)
			keep_with_stack(state, thread, e);
		break;
	case STACK_END_WAIT:
		if (thread->stack.wait.is_open
		            ? thread->keeps_wait
		            : filter_state_keeps_event(state, stack_match(thread), e))
			filter_state_select(state, e);
		break;
	case STACK_END_THREAD:
		end_thread(state, thread);
		break;
	case STACK_MARK_CONTEXT:
		thread->counted = thread->stack.frames.count;
		if (thread->is_shown)
			filter_state_keep(state, e);
		break;
	case STACK_STAY:
		if (e->kind != MLPD_GC_PHASE && !(KIND_BIT(e->kind) & KINDS_NATIVE) &&
		    filter_state_keeps_event(state, stack_match(thread), e))
			keep_with_stack(state, thread, e);
		break;
	}
}

int filter_state_thread_event(struct filter_state *state, const struct mlpd_event *e,
                              struct mlpd_error *error)
{
	struct callstack *stack;

	state->failed |= !callstacks_select(&state->stacks, e, &stack);
	if (!stack)
		return 0;

	struct filter_thread *thread = (struct filter_thread *)stack;

	/* Past the window not all calls are followed, so frames can pile up. None is needed. */
	if (unlikely(stack->frames.count == MLPD_MAX_FRAMES) && stack->last_ns >= state->to_ns &&
	    !thread->is_shown)
		stack->frames.count = 0;

	struct stack_change change = callstack_prepare(stack, e);
	if (change.action != STACK_MARK_CONTEXT)
		advance_time(state, thread, change.previous_ns, e->time_ns);
	follow_change(state, thread, e, &change);
	return callstacks_commit(&state->stacks, stack, e, &change, error);
}

void filter_state_end_process(struct filter_state *state)
{
	bool waiting = state->has_open_span;

	state->buffer.kind = 0;
	callstacks_each(stack, &state->stacks)
		waiting |= end_thread(state, (struct filter_thread *)stack);
	/* An open wait or span lasts to the end of the trace, which an empty buffer preserves. */
	if (waiting)
		filter_state_keep(state, &(struct mlpd_event){.kind = MLPD_BUFFER,
		                                              .time_ns = state->process->last_ns});
	callstacks_free(&state->stacks);
	map_free(&state->shown_spans);
	state->thread_known = state->has_open_span = false;
}

void filter_state_free(struct filter_state *state)
{
	name_matches_free(&state->matches);
	callstacks_free(&state->stacks);
	map_free(&state->shown_spans);
	free(state->events.items);
	arena_free(&state->arena);
}

/*
 * A thread's real stack is either shown whole in the output or not at all. Whenever that changes,
 * at the edge of a window or of a chosen method, all its frames are entered or left at that time.
 * So each moment keeps its stack, and no time falls to a frame that did not have it.
 */
#include "filter/calls.h"

#include <stdlib.h>

#include "trace/kind_set.h"
#include "trace/lock_waits.h"
#include "wire/kinds.h"

/* A frame's `node` holds the verdicts of it and its callers, and this once its call is counted. */
#define COUNTED 4U

void filter_state_keep(struct filter_state *state, const struct mlpd_event *event)
{
	if (unlikely(state->buffer.kind)) {
		state->failed |= !vec_push(&state->events, state->buffer);
		state->buffer.kind = 0;
	}
	state->failed |= !vec_push(&state->events, *event);
}

void filter_state_annotate(struct filter_state *state, const struct mlpd_event *like,
                           struct annotation annotation)
{
	struct mlpd_event event = {.time_ns = like->time_ns, .thread = like->thread};

	if (!kind_exists(&state->process->dialect, MLPD_SYMBOL))
		return;
	state->failed |= !annotation_write(&event, annotation, &state->arena);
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

static uint32_t method_match(struct filter_state *state, uint64_t method, uint64_t time_ns)
{
	if (!state->matches.given[TARGET_METHOD])
		return 0;
	return name_matches_get(&state->matches, TARGET_METHOD,
	                        process_name(state->process, ROLE_METHOD, method, time_ns));
}

static uint32_t backtrace_match(struct filter_state *state, const struct mlpd_stack *backtrace,
                                uint64_t time_ns)
{
	uint32_t match = 0;

	for (size_t i = 0; state->matches.given[TARGET_METHOD] && i < backtrace->depth; i++)
		match |= method_match(state, backtrace->methods[i], time_ns);
	return match;
}

static uint32_t stack_match(const struct stack *stack)
{
	return stack->frames.count ? stack->frames.items[stack->frames.count - 1].node & ~COUNTED
	                           : 0;
}

bool filter_state_keeps_sampled(struct filter_state *state, const struct mlpd_event *e)
{
	uint32_t match = backtrace_match(state, &e->sample.stack, e->time_ns);

	if (state->matches.given[TARGET_METHOD] && e->sample.count) {
		struct code_location place = code_map_locate_sample(state->process, e);

		match |= name_matches_get(&state->matches, TARGET_METHOD, place.name);
	}
	return name_matches_keep(&state->matches, TARGET_METHOD, match);
}

static void keep_call(struct filter_state *state, const struct stack *stack, enum mlpd_kind kind,
                      size_t depth, uint64_t time_ns)
{
	struct mlpd_event event = {.kind = kind, .time_ns = time_ns, .thread = stack->thread};

	event.call.method = stack->frames.items[depth].method;
	filter_state_keep(state, &event);
}

/* A frame that is only context, or is back after a gap, must not count as another call. */
static void show_stack(struct filter_state *state, struct stack *stack, uint64_t time_ns)
{
	struct mlpd_event now = {.time_ns = time_ns, .thread = stack->thread};
	size_t context = 0;

	for (size_t depth = 0; depth < stack->frames.count; depth++) {
		uint32_t bits = stack->frames.items[depth].node;

		if (bits & COUNTED || !name_matches_keep(&state->matches, TARGET_METHOD, bits))
			context = depth + 1;
	}
	for (size_t depth = 0; depth < stack->frames.count; depth++) {
		keep_call(state, stack, MLPD_ENTER, depth, time_ns);
		stack->frames.items[depth].node |= COUNTED;
		if (depth + 1 == context)
			filter_state_annotate(state, &now,
			                      (struct annotation){ANNOTATION_AGAIN, 0});
	}
	stack->shown = state->selected = true;
}

static void leave_above(struct filter_state *state, const struct stack *stack, size_t depth,
                        uint64_t time_ns)
{
	for (size_t top = stack->frames.count; stack->shown && top > depth; top--)
		keep_call(state, stack, MLPD_LEAVE, top - 1, time_ns);
}

static void hide_stack(struct filter_state *state, struct stack *stack, uint64_t time_ns)
{
	leave_above(state, stack, 0, time_ns);
	stack->shown = false;
}

/* Whether the calls of a stack with that verdict are wanted at that time, but for the window. */
static bool wants_calls(struct filter_state *state, const struct stack *stack, uint32_t match,
                        uint64_t time_ns)
{
	return state->types & KINDS_CALL &&
	       name_matches_keep(&state->matches, TARGET_METHOD, match) &&
	       filter_state_keeps_thread(state, stack->thread, time_ns);
}

/* Deals with the time between the thread's last event and this one. */
static void pass_time(struct filter_state *state, struct stack *stack, uint64_t time_ns)
{
	uint64_t last_ns = stack->last_ns;

	if (time_ns > last_ns)
		stack->last_ns = time_ns;
	if (!stack->frames.count || stack->last_ns < state->from_ns || last_ns >= state->to_ns)
		return;
	if (!wants_calls(state, stack, stack_match(stack), time_ns))
		hide_stack(state, stack, last_ns);
	else if (!stack->shown)
		show_stack(state, stack, last_ns > state->from_ns ? last_ns : state->from_ns);
	if (time_ns >= state->to_ns)
		hide_stack(state, stack, state->to_ns);
}

static int enter(struct filter_state *state, struct stack *stack, const struct mlpd_event *e,
                 struct mlpd_error *error)
{
	uint32_t match = stack_match(stack) | method_match(state, e->call.method, e->time_ns);
	bool kept = filter_state_in_window(state, stack->last_ns) &&
	            wants_calls(state, stack, match, e->time_ns);

	if (!kept)
		hide_stack(state, stack, stack->last_ns);
	else if (!stack->shown)
		show_stack(state, stack, stack->last_ns);
	if (stack_enter(stack, e->call.method, e->time_ns, error) < 0)
		return -1;
	stack->frames.items[stack->frames.count - 1].node = match | (kept ? COUNTED : 0);
	if (kept)
		filter_state_keep(state, e);
	return 0;
}

/* The output has no stray leave, and none that closes more than one frame. */
static void leave(struct filter_state *state, struct stack *stack, const struct mlpd_event *e)
{
	size_t depth = stack_depth_after_leave(stack, e->call.method);

	if (depth == stack->frames.count)
		return;
	leave_above(state, stack, depth + 1, e->time_ns);
	if (stack->shown)
		filter_state_keep(state, e);
	stack->frames.count = depth;
	if (!depth)
		stack->shown = false;
}

static bool keeps_class(struct filter_state *state, const struct mlpd_event *e)
{
	bool vtable = e->alloc.vtable;
	const char *name = process_name(state->process, vtable ? ROLE_VTABLE : ROLE_CLASS,
	                                vtable ? e->alloc.vtable : e->alloc.klass, e->time_ns);

	return name_matches_keep(&state->matches, TARGET_CLASS,
	                         name_matches_get(&state->matches, TARGET_CLASS, name));
}

bool filter_state_keeps_event(struct filter_state *state, const struct stack *stack,
                             const struct mlpd_event *e)
{
	const struct mlpd_stack *backtrace = kind_stack(e);
	uint32_t match = stack_match(stack);

	if (!(state->types & KIND_BIT(e->kind)) || !filter_state_in_window(state, e->time_ns) ||
	    !filter_state_keeps_thread(state, e->thread, e->time_ns))
		return false;
	if (native_plain_kind(e->kind) == MLPD_ALLOC && state->matches.given[TARGET_CLASS] &&
	    !keeps_class(state, e))
		return false;
	if (backtrace && backtrace->depth)
		match = backtrace_match(state, backtrace, e->time_ns);
	else if (e->kind == MLPD_CLAUSE)
		match |= method_match(state, e->clause.method, e->time_ns);
	return name_matches_keep(&state->matches, TARGET_METHOD, match);
}

/* Keeps the event, with the open frames as its backtrace if the output does not have them. */
static void keep_stack_event(struct filter_state *state, const struct stack *stack,
                             const struct mlpd_event *e, bool needs_stack)
{
	const struct mlpd_stack *own = kind_stack(e);
	size_t depth = stack->frames.count;
	struct mlpd_event copy = *e;

	if (needs_stack && depth && !stack->shown && !(own && own->depth) &&
	    kind_takes_stack(&state->process->dialect, e->kind)) {
		uint64_t *methods = arena_alloc(&state->arena, depth, sizeof(*methods));

		state->failed |= !methods;
		for (size_t i = 0; methods && i < depth; i++)
			methods[i] = stack->frames.items[i].method;
		copy.flags |= MLPD_HAS_STACK;
		*(struct mlpd_stack *)kind_stack(&copy) = (struct mlpd_stack){methods, NULL, depth};
	}
	state->selected = true;
	filter_state_keep(state, &copy);
}

/* A wait for a lock stays whole, where it began. `wait_node` holds the verdict on that. */
static void stack_event(struct filter_state *state, struct stack *stack, const struct mlpd_event *e)
{
	bool monitor = e->kind == MLPD_MONITOR;
	bool ends_wait = monitor && e->monitor.phase != MLPD_MONITOR_CONTENTION;
	bool kept = ends_wait && stack->wait_node ? stack->wait_node == INCLUDED
	                                          : filter_state_keeps_event(state, stack, e);

	if (monitor) {
		stack->wait_node = ends_wait ? 0 : kept ? INCLUDED : EXCLUDED;
		stack->wait_ns = e->time_ns;
		stack->wait_object = e->monitor.object;
	}
	if (kept)
		keep_stack_event(state, stack, e, !ends_wait);
}

/*
 * The thread has no more events. If the end of its wait was lost, the events that show this may
 * have been dropped, so the wait gets an end at its start. True if a kept wait is still on.
 */
static bool end_stack(struct filter_state *state, struct stack *stack)
{
	struct mlpd_event end = {
		MLPD_MONITOR, .time_ns = stack->wait_ns, stack->thread,
		.monitor = {.phase = MLPD_MONITOR_ACQUIRED, .object = stack->wait_object}};

	hide_stack(state, stack, stack->last_ns);
	if (stack->wait_node == INCLUDED && stack->ran_on)
		filter_state_keep(state, &end);
	return stack->wait_node == INCLUDED && !stack->ran_on;
}

int filter_state_thread_event(struct filter_state *state, const struct mlpd_event *e,
                              struct mlpd_error *error)
{
	if (e->kind == MLPD_THREAD_START) {
		state->failed |= !stacks_start(&state->stacks, e->thread, e->time_ns);
		return 0;
	}

	struct stack *stack = stacks_at(&state->stacks, e->thread, e->time_ns);
	state->failed |= !stack;
	if (!stack)
		return 0;
	pass_time(state, stack, e->time_ns);
	lock_wait_on_event(stack, e);
	if (e->kind == MLPD_ENTER)
		return enter(state, stack, e, error);
	if (e->kind == MLPD_LEAVE || e->kind == MLPD_UNWIND) {
		leave(state, stack, e);
	} else if (e->kind == MLPD_THREAD_END) {
		end_stack(state, stack);
		stacks_end(&state->stacks, stack);
	} else if (e->kind != MLPD_GC_PHASE && !(KIND_BIT(e->kind) & KINDS_NATIVE)) {
		stack_event(state, stack, e);
	}
	return 0;
}

/* Follows calls that nest well and come before `until_ns`. */
static void follow_steps(struct stack *stack, struct filter_state_steps *steps,
                         const struct mlpd_step *end, uint64_t until_ns)
{
	struct frame *frames = stack->frames.items;
	size_t depth = stack->frames.count, capacity = stack->frames.capacity;
	const struct mlpd_step *step = steps->next;
	uint64_t left_ns = until_ns > steps->time_ns ? until_ns - steps->time_ns : 0,
		 all_ns = left_ns;
	uint32_t bits = stack->shown ? COUNTED : 0;

	/* Without a branch on the kind, which no processor could predict. */
	for (; step < end && depth - 1 < capacity - 1 && step->elapsed_ns < left_ns; step++) {
		uint64_t enters = step->kind == MLPD_ENTER;

		if (unlikely(((frames[depth - 1].method ^ step->method) | (depth == 1)) &
		             (enters - 1)))
			break;
		left_ns -= step->elapsed_ns;
		frames[depth].method = step->method;
		frames[depth].node = bits;
		frames[depth].note = 0;
		depth += 2 * (size_t)enters - 1;
	}
	stack->frames.count = depth;
	stack->last_ns = steps->time_ns += all_ns - left_ns;
	steps->next = step;
}

static void keep_steps(struct filter_state *state, struct filter_state_steps steps)
{
	state->failed |= !vec_reserve(&state->events,
	                              state->events.count + (size_t)(steps.end - steps.next));
	for (; !state->failed && steps.next < steps.end; steps.next++) {
		struct mlpd_event *e = &state->events.items[state->events.count++];

		e->kind = steps.next->kind;
		e->flags = 0;
		e->time_ns = steps.time_ns += steps.next->elapsed_ns;
		e->thread = steps.thread;
		e->call = (struct mlpd_call){.method = steps.next->method};
	}
}

void filter_state_steps(struct filter_state *state, struct filter_state_steps *steps)
{
	struct stack *stack = state->stacks.recent;
	struct filter_state_steps before = *steps;

	if (!stack || stack->thread != steps->thread || stack->last_ns != steps->time_ns ||
	    stack->last_ns < stack->first_ns || state->matches.given[TARGET_METHOD])
		return;
	if (stack->last_ns >= state->to_ns && !stack->shown) {
		/* Past the window nothing needs the stack. */
		steps->next = steps->end;
	} else if (stack->last_ns < state->from_ns) {
		follow_steps(stack, steps, steps->end, state->from_ns);
	} else if (wants_calls(state, stack, 0, stack->last_ns) == stack->shown &&
	           !(stack->shown && state->buffer.kind)) {
		bool thread_ends = state->thread_known && state->thread.last_ns < state->to_ns;

		follow_steps(stack, steps,
		             steps->end - steps->next > KIND_MAX_RUN ? steps->next + KIND_MAX_RUN
		                                                     : steps->end,
		             thread_ends ? state->thread.last_ns : state->to_ns);
		before.end = steps->next;
		if (stack->shown)
			keep_steps(state, before);
	}
}

void filter_state_again(struct filter_state *state, const struct mlpd_event *annotation)
{
	struct stack *stack = stacks_at(&state->stacks, annotation->thread, annotation->time_ns);

	state->failed |= !stack;
	if (!stack)
		return;
	for (size_t depth = stack->frames.count;
	     depth-- && !(stack->frames.items[depth].node & COUNTED);)
		stack->frames.items[depth].node |= COUNTED;
	if (stack->shown)
		filter_state_keep(state, annotation);
}

void filter_state_end_process(struct filter_state *state)
{
	bool waiting = false;

	state->buffer.kind = 0;
	vec_each(newest, &state->stacks.newest)
		for (struct stack *stack = *newest; stack; stack = stack->older)
			waiting |= end_stack(state, stack);
	/* Such a wait lasts to the end of the trace, so an empty buffer keeps that time. */
	if (waiting)
		filter_state_keep(state,
		                  &(struct mlpd_event){MLPD_BUFFER, .time_ns = state->last_ns});
	stacks_free(&state->stacks);
	state->thread_known = false;
}

void filter_state_free(struct filter_state *state)
{
	name_matches_free(&state->matches);
	stacks_free(&state->stacks);
	free(state->events.items);
	arena_free(&state->arena);
}

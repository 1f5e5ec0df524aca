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

void sieve_keep(struct sieve *sieve, const struct mlpd_event *event)
{
	if (unlikely(sieve->buffer.kind)) {
		sieve->failed |= !vec_push(&sieve->events, sieve->buffer);
		sieve->buffer.kind = 0;
	}
	sieve->failed |= !vec_push(&sieve->events, *event);
}

void sieve_mark(struct sieve *sieve, const struct mlpd_event *like, struct mark mark)
{
	struct mlpd_event event = {.time_ns = like->time_ns, .thread = like->thread};

	if (!kind_exists(&sieve->names->dialect, MLPD_SYMBOL))
		return;
	sieve->failed |= !mark_write(&event, mark, &sieve->arena);
	sieve_keep(sieve, &event);
}

bool sieve_keeps_thread(struct sieve *sieve, uint64_t id, uint64_t time_ns)
{
	const struct verdicts *verdicts = &sieve->verdicts;
	struct thread *thread = &sieve->thread;

	if (!verdicts->given[TARGET_THREAD])
		return true;
	if (!sieve->thread_known || thread->id != id || time_ns < thread->first_ns ||
	    time_ns > thread->last_ns) {
		*thread = threads_at(&sieve->names->threads, id, time_ns);
		sieve->thread_known = true;
		sieve->thread_kept =
			verdict_keeps(verdicts, TARGET_THREAD,
		                      verdict_on(verdicts, TARGET_THREAD, thread->name) |
		                              (uint32_t)map_get(&verdicts->by_thread_id, id));
	}
	return sieve->thread_kept;
}

static uint32_t method_verdict(struct sieve *sieve, uint64_t method, uint64_t time_ns)
{
	if (!sieve->verdicts.given[TARGET_METHOD])
		return 0;
	return verdict_on(&sieve->verdicts, TARGET_METHOD,
	                  names_get(sieve->names, ROLE_METHOD, method, time_ns));
}

static uint32_t backtrace_verdict(struct sieve *sieve, const struct mlpd_stack *backtrace,
                                  uint64_t time_ns)
{
	uint32_t verdict = 0;

	for (size_t i = 0; sieve->verdicts.given[TARGET_METHOD] && i < backtrace->depth; i++)
		verdict |= method_verdict(sieve, backtrace->methods[i], time_ns);
	return verdict;
}

static uint32_t stack_verdict(const struct stack *stack)
{
	return stack->frames.count ? stack->frames.items[stack->frames.count - 1].node & ~COUNTED
	                           : 0;
}

bool sieve_keeps_sampled(struct sieve *sieve, const struct mlpd_event *e)
{
	uint32_t verdict = backtrace_verdict(sieve, &e->sample.stack, e->time_ns);

	if (sieve->verdicts.given[TARGET_METHOD] && e->sample.count) {
		struct place place = code_locate_sample(sieve->names, e);

		verdict |= verdict_on(&sieve->verdicts, TARGET_METHOD, place.name);
	}
	return verdict_keeps(&sieve->verdicts, TARGET_METHOD, verdict);
}

static void keep_call(struct sieve *sieve, const struct stack *stack, enum mlpd_kind kind,
                      size_t depth, uint64_t time_ns)
{
	struct mlpd_event event = {.kind = kind, .time_ns = time_ns, .thread = stack->thread};

	event.call.method = stack->frames.items[depth].method;
	sieve_keep(sieve, &event);
}

/* A frame that is only context, or is back after a gap, must not count as another call. */
static void show_stack(struct sieve *sieve, struct stack *stack, uint64_t time_ns)
{
	struct mlpd_event now = {.time_ns = time_ns, .thread = stack->thread};
	size_t context = 0;

	for (size_t depth = 0; depth < stack->frames.count; depth++) {
		uint32_t state = stack->frames.items[depth].node;

		if (state & COUNTED || !verdict_keeps(&sieve->verdicts, TARGET_METHOD, state))
			context = depth + 1;
	}
	for (size_t depth = 0; depth < stack->frames.count; depth++) {
		keep_call(sieve, stack, MLPD_ENTER, depth, time_ns);
		stack->frames.items[depth].node |= COUNTED;
		if (depth + 1 == context)
			sieve_mark(sieve, &now, (struct mark){MARK_AGAIN, 0});
	}
	stack->shown = sieve->selected = true;
}

static void leave_above(struct sieve *sieve, const struct stack *stack, size_t depth,
                        uint64_t time_ns)
{
	for (size_t top = stack->frames.count; stack->shown && top > depth; top--)
		keep_call(sieve, stack, MLPD_LEAVE, top - 1, time_ns);
}

static void hide_stack(struct sieve *sieve, struct stack *stack, uint64_t time_ns)
{
	leave_above(sieve, stack, 0, time_ns);
	stack->shown = false;
}

/* Whether the calls of a stack with that verdict are wanted at that time, but for the window. */
static bool wants_calls(struct sieve *sieve, const struct stack *stack, uint32_t verdict,
                        uint64_t time_ns)
{
	return sieve->types & TYPES_CALL &&
	       verdict_keeps(&sieve->verdicts, TARGET_METHOD, verdict) &&
	       sieve_keeps_thread(sieve, stack->thread, time_ns);
}

/* Deals with the time between the thread's last event and this one. */
static void pass_time(struct sieve *sieve, struct stack *stack, uint64_t time_ns)
{
	uint64_t last_ns = stack->last_ns;

	if (time_ns > last_ns)
		stack->last_ns = time_ns;
	if (!stack->frames.count || stack->last_ns < sieve->from_ns || last_ns >= sieve->to_ns)
		return;
	if (!wants_calls(sieve, stack, stack_verdict(stack), time_ns))
		hide_stack(sieve, stack, last_ns);
	else if (!stack->shown)
		show_stack(sieve, stack, last_ns > sieve->from_ns ? last_ns : sieve->from_ns);
	if (time_ns >= sieve->to_ns)
		hide_stack(sieve, stack, sieve->to_ns);
}

static int enter(struct sieve *sieve, struct stack *stack, const struct mlpd_event *e,
                 struct mlpd_error *error)
{
	uint32_t verdict = stack_verdict(stack) | method_verdict(sieve, e->call.method, e->time_ns);
	bool kept = sieve_in_window(sieve, stack->last_ns) &&
	            wants_calls(sieve, stack, verdict, e->time_ns);

	if (!kept)
		hide_stack(sieve, stack, stack->last_ns);
	else if (!stack->shown)
		show_stack(sieve, stack, stack->last_ns);
	if (stack_enter(stack, e->call.method, e->time_ns, error) < 0)
		return -1;
	stack->frames.items[stack->frames.count - 1].node = verdict | (kept ? COUNTED : 0);
	if (kept)
		sieve_keep(sieve, e);
	return 0;
}

/* The output has no stray leave, and none that closes more than one frame. */
static void leave(struct sieve *sieve, struct stack *stack, const struct mlpd_event *e)
{
	size_t depth = stack_depth_after_leave(stack, e->call.method);

	if (depth == stack->frames.count)
		return;
	leave_above(sieve, stack, depth + 1, e->time_ns);
	if (stack->shown)
		sieve_keep(sieve, e);
	stack->frames.count = depth;
	if (!depth)
		stack->shown = false;
}

static bool keeps_class(struct sieve *sieve, const struct mlpd_event *e)
{
	bool vtable = e->alloc.vtable;
	const char *name = names_get(sieve->names, vtable ? ROLE_VTABLE : ROLE_CLASS,
	                             vtable ? e->alloc.vtable : e->alloc.klass, e->time_ns);

	return verdict_keeps(&sieve->verdicts, TARGET_CLASS,
	                     verdict_on(&sieve->verdicts, TARGET_CLASS, name));
}

bool sieve_keeps_deed(struct sieve *sieve, const struct stack *stack, const struct mlpd_event *e)
{
	const struct mlpd_stack *backtrace = kind_stack(e);
	uint32_t verdict = stack_verdict(stack);

	if (!(sieve->types & KIND_BIT(e->kind)) || !sieve_in_window(sieve, e->time_ns) ||
	    !sieve_keeps_thread(sieve, e->thread, e->time_ns))
		return false;
	if (native_plain_kind(e->kind) == MLPD_ALLOC && sieve->verdicts.given[TARGET_CLASS] &&
	    !keeps_class(sieve, e))
		return false;
	if (backtrace && backtrace->depth)
		verdict = backtrace_verdict(sieve, backtrace, e->time_ns);
	else if (e->kind == MLPD_CLAUSE)
		verdict |= method_verdict(sieve, e->clause.method, e->time_ns);
	return verdict_keeps(&sieve->verdicts, TARGET_METHOD, verdict);
}

/* Keeps the event, with the open frames as its backtrace if the output does not have them. */
static void keep_deed(struct sieve *sieve, const struct stack *stack, const struct mlpd_event *e,
                      bool needs_stack)
{
	const struct mlpd_stack *own = kind_stack(e);
	size_t depth = stack->frames.count;
	struct mlpd_event copy = *e;

	if (needs_stack && depth && !stack->shown && !(own && own->depth) &&
	    kind_takes_stack(&sieve->names->dialect, e->kind)) {
		uint64_t *methods = arena_alloc(&sieve->arena, depth, sizeof(*methods));

		sieve->failed |= !methods;
		for (size_t i = 0; methods && i < depth; i++)
			methods[i] = stack->frames.items[i].method;
		copy.flags |= MLPD_HAS_STACK;
		*(struct mlpd_stack *)kind_stack(&copy) = (struct mlpd_stack){methods, NULL, depth};
	}
	sieve->selected = true;
	sieve_keep(sieve, &copy);
}

/* A wait for a lock stays whole, where it began. `wait_node` holds the verdict on that. */
static void deed(struct sieve *sieve, struct stack *stack, const struct mlpd_event *e)
{
	bool monitor = e->kind == MLPD_MONITOR;
	bool ends_wait = monitor && e->monitor.phase != MLPD_MONITOR_CONTENTION;
	bool kept = ends_wait && stack->wait_node ? stack->wait_node == WANTED
	                                          : sieve_keeps_deed(sieve, stack, e);

	if (monitor) {
		stack->wait_node = ends_wait ? 0 : kept ? WANTED : BANNED;
		stack->wait_ns = e->time_ns;
		stack->wait_object = e->monitor.object;
	}
	if (kept)
		keep_deed(sieve, stack, e, !ends_wait);
}

/*
 * The thread has no more events. If the end of its wait was lost, the events that show this may
 * have been dropped, so the wait gets an end at its start. True if a kept wait is still on.
 */
static bool end_stack(struct sieve *sieve, struct stack *stack)
{
	struct mlpd_event end = {
		MLPD_MONITOR, .time_ns = stack->wait_ns, stack->thread,
		.monitor = {.phase = MLPD_MONITOR_ACQUIRED, .object = stack->wait_object}};

	hide_stack(sieve, stack, stack->last_ns);
	if (stack->wait_node == WANTED && stack->ran_on)
		sieve_keep(sieve, &end);
	return stack->wait_node == WANTED && !stack->ran_on;
}

int sieve_thread_event(struct sieve *sieve, const struct mlpd_event *e, struct mlpd_error *error)
{
	if (e->kind == MLPD_THREAD_START) {
		sieve->failed |= !stacks_start(&sieve->stacks, e->thread, e->time_ns);
		return 0;
	}

	struct stack *stack = stacks_at(&sieve->stacks, e->thread, e->time_ns);
	sieve->failed |= !stack;
	if (!stack)
		return 0;
	pass_time(sieve, stack, e->time_ns);
	waits_note(stack, e);
	if (e->kind == MLPD_ENTER)
		return enter(sieve, stack, e, error);
	if (e->kind == MLPD_LEAVE || e->kind == MLPD_UNWIND) {
		leave(sieve, stack, e);
	} else if (e->kind == MLPD_THREAD_END) {
		end_stack(sieve, stack);
		stacks_end(&sieve->stacks, stack);
	} else if (e->kind != MLPD_GC_PHASE && !(KIND_BIT(e->kind) & TYPES_NATIVE)) {
		deed(sieve, stack, e);
	}
	return 0;
}

/* Follows calls that nest well and come before `until_ns`. */
static void follow_steps(struct stack *stack, struct sieve_steps *steps,
                         const struct mlpd_step *end, uint64_t until_ns)
{
	struct frame *frames = stack->frames.items;
	size_t depth = stack->frames.count, capacity = stack->frames.capacity;
	const struct mlpd_step *step = steps->next;
	uint64_t left_ns = until_ns > steps->time_ns ? until_ns - steps->time_ns : 0,
		 all_ns = left_ns;
	uint32_t state = stack->shown ? COUNTED : 0;

	/* Without a branch on the kind, which no processor could predict. */
	for (; step < end && depth - 1 < capacity - 1 && step->elapsed_ns < left_ns; step++) {
		uint64_t enters = step->kind == MLPD_ENTER;

		if (unlikely(((frames[depth - 1].method ^ step->method) | (depth == 1)) &
		             (enters - 1)))
			break;
		left_ns -= step->elapsed_ns;
		frames[depth].method = step->method;
		frames[depth].node = state;
		frames[depth].note = 0;
		depth += 2 * (size_t)enters - 1;
	}
	stack->frames.count = depth;
	stack->last_ns = steps->time_ns += all_ns - left_ns;
	steps->next = step;
}

static void keep_steps(struct sieve *sieve, struct sieve_steps steps)
{
	sieve->failed |= !vec_reserve(&sieve->events,
	                              sieve->events.count + (size_t)(steps.end - steps.next));
	for (; !sieve->failed && steps.next < steps.end; steps.next++) {
		struct mlpd_event *e = &sieve->events.items[sieve->events.count++];

		e->kind = steps.next->kind;
		e->flags = 0;
		e->time_ns = steps.time_ns += steps.next->elapsed_ns;
		e->thread = steps.thread;
		e->call = (struct mlpd_call){.method = steps.next->method};
	}
}

void sieve_steps(struct sieve *sieve, struct sieve_steps *steps)
{
	struct stack *stack = sieve->stacks.recent;
	struct sieve_steps before = *steps;

	if (!stack || stack->thread != steps->thread || stack->last_ns != steps->time_ns ||
	    stack->last_ns < stack->first_ns || sieve->verdicts.given[TARGET_METHOD])
		return;
	if (stack->last_ns >= sieve->to_ns && !stack->shown) {
		/* Past the window nothing needs the stack. */
		steps->next = steps->end;
	} else if (stack->last_ns < sieve->from_ns) {
		follow_steps(stack, steps, steps->end, sieve->from_ns);
	} else if (wants_calls(sieve, stack, 0, stack->last_ns) == stack->shown &&
	           !(stack->shown && sieve->buffer.kind)) {
		bool thread_ends = sieve->thread_known && sieve->thread.last_ns < sieve->to_ns;

		follow_steps(stack, steps,
		             steps->end - steps->next > KIND_MAX_RUN ? steps->next + KIND_MAX_RUN
		                                                     : steps->end,
		             thread_ends ? sieve->thread.last_ns : sieve->to_ns);
		before.end = steps->next;
		if (stack->shown)
			keep_steps(sieve, before);
	}
}

void sieve_again(struct sieve *sieve, const struct mlpd_event *mark)
{
	struct stack *stack = stacks_at(&sieve->stacks, mark->thread, mark->time_ns);

	sieve->failed |= !stack;
	if (!stack)
		return;
	for (size_t depth = stack->frames.count;
	     depth-- && !(stack->frames.items[depth].node & COUNTED);)
		stack->frames.items[depth].node |= COUNTED;
	if (stack->shown)
		sieve_keep(sieve, mark);
}

void sieve_end_process(struct sieve *sieve)
{
	bool waiting = false;

	sieve->buffer.kind = 0;
	vec_each(newest, &sieve->stacks.newest)
		for (struct stack *stack = *newest; stack; stack = stack->older)
			waiting |= end_stack(sieve, stack);
	/* Such a wait lasts to the end of the trace, so an empty buffer keeps that time. */
	if (waiting)
		sieve_keep(sieve, &(struct mlpd_event){MLPD_BUFFER, .time_ns = sieve->last_ns});
	stacks_free(&sieve->stacks);
	sieve->thread_known = false;
}

void sieve_free(struct sieve *sieve)
{
	verdicts_free(&sieve->verdicts);
	stacks_free(&sieve->stacks);
	free(sieve->events.items);
	arena_free(&sieve->arena);
}

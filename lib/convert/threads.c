/* Converts the signs of a reused thread id: an end and a start, or formerly a second name. */
#include <string.h>

#include "convert/plan.h"

bool plan_thread_event(struct plan *plan, const struct mlpd_event *event)
{
	if (!threads_add_event(&plan->threads, event))
		return false;
	if (event->kind == MLPD_THREAD_START)
		return time_map_add(&plan->thread_starts, event->thread, event->time_ns, 0);
	if (event->kind != MLPD_THREAD_NAME)
		return true;

	const char *name = event->thread_name.name;
	int64_t number = intern_number(&plan->threads.names, name, strlen(name));
	return number >= 0 &&
	       time_map_add(&plan->thread_names, event->thread, event->time_ns, (uint64_t)number);
}

/* The earliest entry within the thread's lifetime, or NULL. */
static const struct time_map_entry *first_of(struct time_map *map, const struct thread *thread)
{
	const struct time_map_entry *entry = time_map_at(map, thread->id, thread->first_ns - 1);

	if (!entry)
		return NULL;

	const struct time_map_entries *entries = time_map_of(map, thread->id);
	if (entry->time_ns < thread->first_ns)
		entry++;
	return entry < entries->all.items + entries->all.count && entry->time_ns <= thread->last_ns
	               ? entry
	               : NULL;
}

/* ---- To a version with lifetimes ---- */

static void name_to_lifetime(struct conversion *run, const struct mlpd_event *event)
{
	struct thread thread = threads_at(&run->plan->threads, event->thread, event->time_ns);
	struct callstack *stack = callstacks_at(&run->stacks, event->thread, event->time_ns);
	struct mlpd_event reuse = {.time_ns = event->time_ns, .thread = event->thread};

	/* A thread in the middle of a call has only been renamed. */
	if (convert_check(run, stack) && thread.ordinal > 1 && thread.first_ns == event->time_ns &&
	    !stack->frames.count) {
		reuse.kind = MLPD_THREAD_END;
		convert_emit(run, &reuse);
		reuse.kind = MLPD_THREAD_START;
		convert_emit(run, &reuse);
	}
	convert_emit(run, event);
}

/* ---- To a version without lifetimes ---- */

/* The name to emit in place of the thread's start, or NULL. It is "" for a nameless thread. */
static const char *name_at_start(struct plan *plan, const struct thread *thread, uint64_t *start_ns,
                                 uint64_t *name_ns)
{
	const struct time_map_entry *start =
		thread->ordinal > 1 ? first_of(&plan->thread_starts, thread) : NULL;
	const struct time_map_entry *name = start ? first_of(&plan->thread_names, thread) : NULL;

	if (!start || (name && name->time_ns <= start->time_ns))
		return NULL;
	*start_ns = start->time_ns;
	*name_ns = name ? name->time_ns : 0;
	if (name)
		return plan->threads.names.strings.items[name->value].text;
	return threads_at(&plan->threads, thread->id, thread->first_ns - 1).name ? "" : NULL;
}

static void lifetime_to_name(struct conversion *run, const struct mlpd_event *event)
{
	struct thread thread = threads_at(&run->plan->threads, event->thread, event->time_ns);
	uint64_t start_ns = 0, name_ns = 0;
	const char *name = name_at_start(run->plan, &thread, &start_ns, &name_ns);

	if (event->kind == MLPD_THREAD_NAME) {
		if (!name || event->time_ns != name_ns ||
		    strcmp(event->thread_name.name, name) != 0)
			convert_emit(run, event);
		return;
	}

	struct mlpd_event named = {.kind = MLPD_THREAD_NAME,
	                           .time_ns = start_ns,
	                           .thread = thread.id,
	                           .thread_name = {name}};
	convert_check(run, callstacks_start(&run->stacks, event->thread, event->time_ns));
	convert_emit(run, event);
	if (name && event->time_ns == start_ns)
		convert_emit(run, &named);
}

/* Closes an ending thread's frames, which would otherwise pass to the id's next thread. */
static void unwind(struct conversion *run, const struct callstack *stack,
                   const struct mlpd_event *end)
{
	struct mlpd_event leave = {
		.kind = MLPD_UNWIND, .time_ns = end->time_ns, .thread = end->thread};

	for (size_t depth = stack->frames.count; depth--;) {
		leave.call.method = stack->frames.items[depth].method;
		convert_emit(run, &leave);
	}
}

/* ---- Either way ---- */

/* For a call or a thread's end. */
static void follow_stack(struct conversion *run, const struct mlpd_event *event)
{
	struct callstack *stack = callstacks_at(&run->stacks, event->thread, event->time_ns);

	if (!convert_check(run, stack))
		return;
	if (event->kind == MLPD_THREAD_END)
		unwind(run, stack, event);

	struct stack_change change = callstack_prepare(stack, event);
	bool is_too_deep = change.action == STACK_PUSH && stack->frames.count == MLPD_MAX_FRAMES;
	if (!is_too_deep)
		convert_check(run,
		              callstacks_commit(&run->stacks, stack, event, &change, NULL) == 0);
	convert_emit(run, event);
}

void convert_threads(struct conversion *run, const struct mlpd_event *event)
{
	bool gains = plan_gains(run->plan, HAS_LIFETIMES);

	if (!event->thread || (!gains && !plan_loses(run->plan, HAS_LIFETIMES)))
		convert_emit(run, event);
	else if (kind_is_call(event->kind) || event->kind == MLPD_THREAD_END)
		follow_stack(run, event);
	else if (gains)
		name_to_lifetime(run, event);
	else
		lifetime_to_name(run, event);
}

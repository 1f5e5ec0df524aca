/* Converts the signs of a reused thread id: an end and a start, or formerly a second name. */
#include <string.h>

#include "convert/plan.h"

bool plan_thread_event(struct thread_plan *threads, const struct mlpd_event *event)
{
	if (!threads_add_event(&threads->threads, event))
		return false;
	if (event->kind == MLPD_THREAD_START)
		return time_map_add(&threads->starts, event->thread, event->time_ns, 0);
	if (event->kind != MLPD_THREAD_NAME)
		return true;

	const char *name = event->thread_name.name;
	int64_t number = intern_number(&threads->threads.names, name, strlen(name));
	return number >= 0 &&
	       time_map_add(&threads->names, event->thread, event->time_ns, (uint64_t)number);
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

static bool emit_about(struct conversion *run, uint32_t kind, const struct mlpd_event *cause)
{
	return convert_emit(run, &(struct mlpd_event){.kind = kind,
	                                              .time_ns = cause->time_ns,
	                                              .thread = cause->thread});
}

/* ---- To a version with lifetimes ---- */

static bool name_to_lifetime(struct conversion *run, const struct mlpd_event *event)
{
	struct thread thread =
		threads_at(&run->plan->threads.threads, event->thread, event->time_ns);
	struct callstack *stack = callstacks_at(&run->stacks, event->thread, event->time_ns);

	if (!stack)
		return false;
	/* A thread in the middle of a call has only been renamed. */
	if (thread.ordinal > 1 && thread.first_ns == event->time_ns && !stack->frames.count &&
	    (!emit_about(run, MLPD_THREAD_END, event) ||
	     !emit_about(run, MLPD_THREAD_START, event)))
		return false;
	return convert_emit(run, event);
}

/* ---- To a version without lifetimes ---- */

/* The name to emit in place of the thread's start, or NULL. It is "" for a nameless thread. */
static const char *name_at_start(struct thread_plan *plan, const struct thread *thread,
                                 uint64_t *start_ns, uint64_t *name_ns)
{
	const struct time_map_entry *start =
		thread->ordinal > 1 ? first_of(&plan->starts, thread) : NULL;
	const struct time_map_entry *name = start ? first_of(&plan->names, thread) : NULL;

	if (!start || (name && name->time_ns <= start->time_ns))
		return NULL;
	*start_ns = start->time_ns;
	*name_ns = name ? name->time_ns : 0;
	if (name)
		return plan->threads.names.strings.items[name->value].text;
	return threads_at(&plan->threads, thread->id, thread->first_ns - 1).name ? "" : NULL;
}

static bool lifetime_to_name(struct conversion *run, const struct mlpd_event *event)
{
	struct thread_plan *plan = &run->plan->threads;
	struct thread thread = threads_at(&plan->threads, event->thread, event->time_ns);
	uint64_t start_ns = 0, name_ns = 0;
	const char *name = name_at_start(plan, &thread, &start_ns, &name_ns);

	if (event->kind == MLPD_THREAD_NAME)
		return (name && event->time_ns == name_ns &&
		        strcmp(event->thread_name.name, name) == 0) ||
		       convert_emit(run, event);

	struct mlpd_event named = {.kind = MLPD_THREAD_NAME,
	                           .time_ns = start_ns,
	                           .thread = thread.id,
	                           .thread_name = {name}};
	return callstacks_start(&run->stacks, event->thread, event->time_ns) &&
	       convert_emit(run, event) &&
	       (!name || event->time_ns != start_ns || convert_emit(run, &named));
}

/* Closes an ending thread's frames, which would otherwise pass to the id's next thread. */
static bool unwind(struct conversion *run, const struct mlpd_event *end)
{
	struct callstack *stack = callstacks_at(&run->stacks, end->thread, end->time_ns);
	struct mlpd_event leave = {
		.kind = MLPD_UNWIND, .time_ns = end->time_ns, .thread = end->thread};

	if (!stack)
		return false;
	for (size_t depth = stack->frames.count; depth--;) {
		leave.call.method = stack->frames.items[depth].method;
		if (!convert_emit(run, &leave))
			return false;
	}

	struct stack_change change = callstack_prepare(stack, end);
	callstacks_commit(&run->stacks, stack, end, &change, NULL);
	return convert_emit(run, end);
}

/* ---- Either way ---- */

static bool follow_call(struct conversion *run, const struct mlpd_event *event)
{
	struct callstack *stack = callstacks_at(&run->stacks, event->thread, event->time_ns);

	if (!stack)
		return false;

	struct stack_change change = callstack_prepare(stack, event);
	bool is_too_deep = change.action == STACK_PUSH && stack->frames.count == MLPD_MAX_FRAMES;
	if (!is_too_deep && callstacks_commit(&run->stacks, stack, event, &change, NULL) < 0)
		return false;
	return convert_emit(run, event);
}

bool convert_threads(struct conversion *run, const struct mlpd_event *event)
{
	bool up = plan_gains(run->plan, HAS_LIFETIMES);

	if (!event->thread || (!up && !plan_loses(run->plan, HAS_LIFETIMES)))
		return convert_emit(run, event);
	if (kinds[event->kind].owner == OWNER_THREAD)
		return follow_call(run, event);
	if (event->kind == MLPD_THREAD_END)
		return unwind(run, event);
	return up ? name_to_lifetime(run, event) : lifetime_to_name(run, event);
}

/* The less frequent work on call stacks: finding and freeing them, searches, and lock waits. */
#include "trace/callstack.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/annotations.h"

/* A late event is looked for among this many earlier threads with its thread's id. */
#define MAX_OLDER 64

/* A leave that is not among this many frames is looked up before the search goes on. */
#define NEAR_FRAMES 64

/* How many frames can change hands in a process. The first SHALLOW_FRAMES of a stack are free. */
#define MAX_HANDED_OVER (1U << 20)
#define SHALLOW_FRAMES 64

/* The link to the newest of the id's stacks that began by that time, or to where it would go. */
static struct callstack **find_link(struct callstacks *stacks, uint64_t thread, uint64_t time_ns)
{
	struct callstack **link = table_get(&stacks->newest, thread, NULL);

	for (int i = 0; link && i < MAX_OLDER && *link && (*link)->first_ns > time_ns; i++)
		link = &(*link)->older;
	return link;
}

static bool insert(const struct callstacks *stacks, struct callstack **link, uint64_t thread,
                   uint64_t first_ns)
{
	struct callstack *stack = calloc(1, stacks->stack_size);

	if (!stack)
		return false;
	*stack = (struct callstack){.thread = thread, .first_ns = first_ns, .older = *link};
	*link = stack;
	return true;
}

struct callstack *callstacks_find(struct callstacks *stacks, uint64_t thread, uint64_t time_ns)
{
	struct callstack **link = find_link(stacks, thread, time_ns);

	if (!link || (!*link && !insert(stacks, link, thread, 0)))
		return NULL;
	if (link == find_link(stacks, thread, UINT64_MAX))
		stacks->recent = *link;
	return *link;
}

static void stack_free(const struct callstacks *stacks, struct callstack *stack)
{
	if (stacks->free_stack)
		stacks->free_stack(stack);
	free(stack->frames.items);
	map_free(&stack->lowest);
	free(stack);
}

static void remove_stack(struct callstacks *stacks, struct callstack *stack)
{
	struct callstack **link = table_find(&stacks->newest, stack->thread);

	while (*link != stack)
		link = &(*link)->older;
	*link = stack->older;
	stacks->recent = NULL;
	stack_free(stacks, stack);
}

bool callstacks_start(struct callstacks *stacks, uint64_t thread, uint64_t time_ns)
{
	struct callstack **link = find_link(stacks, thread, time_ns);

	stacks->recent = NULL;
	if (link && *link && !(*link)->frames.count && !(*link)->wait.is_open)
		remove_stack(stacks, *link);
	return link && insert(stacks, link, thread, time_ns);
}

bool callstacks_select_rare(struct callstacks *stacks, const struct mlpd_event *event,
                            struct callstack **stack)
{
	*stack = NULL;
	if (event->kind == MLPD_THREAD_START)
		return callstacks_start(stacks, event->thread, event->time_ns);
	if (event->kind != MLPD_THREAD_END &&
	    (event->kind != MLPD_SYMBOL || annotation_read(event).kind != ANNOTATION_AGAIN))
		return true;
	*stack = callstacks_at(stacks, event->thread, event->time_ns);
	return *stack != NULL;
}

int callstacks_check(const struct callstacks *stacks, struct mlpd_error *error)
{
	if (stacks->handed_over <= MAX_HANDED_OVER)
		return 0;
	return error_set(
		error, MLPD_ERROR_LIMIT, 0,
		"threads that are renamed deep in their calls are past the limit of "
		"1,048,576 frames; mlpd-stack's folded and svg formats can show the trace");
}

int callstacks_hand_over(struct callstacks *stacks, const struct callstack *stack,
                         struct mlpd_error *error)
{
	if (stack->frames.count > SHALLOW_FRAMES)
		stacks->handed_over += stack->frames.count - SHALLOW_FRAMES;
	return callstacks_check(stacks, error);
}

int callstack_grow(struct callstack *stack, struct mlpd_error *error)
{
	if (stack->frames.count >= MLPD_MAX_FRAMES)
		return error_set(error, MLPD_ERROR_LIMIT, 0,
		                 "thread 0x%llx is past the limit of 65,536 frames in a stack",
		                 (unsigned long long)stack->thread);

	/* Capacity doubles from 1, so it meets the limit exactly. */
	return vec_reserve(&stack->frames, stack->frames.count + 1) ? 0 : error_memory(error);
}

/* Whether the index has the method below that depth. */
static bool is_below(const struct callstack *stack, uint64_t method, size_t depth)
{
	uint64_t lowest = map_get(&stack->lowest, method);

	return lowest && lowest <= depth && stack->frames.items[lowest - 1].method == method;
}

/* Each frame is indexed once. When memory runs out the answer is true, which only costs time. */
static bool may_have(struct callstack *stack, uint64_t method)
{
	struct call_frame *frames = stack->frames.items;
	size_t depth = stack->frames.count;

	while (depth && !frames[depth - 1].is_indexed)
		depth--;
	for (; depth < stack->frames.count; depth++) {
		if (!is_below(stack, frames[depth].method, depth) &&
		    !map_set(&stack->lowest, frames[depth].method, depth + 1))
			return true;
		frames[depth].is_indexed = true;
	}
	return is_below(stack, method, depth);
}

size_t callstack_search(struct callstack *stack, uint64_t method)
{
	size_t count = stack->frames.count;

	for (size_t depth = count; depth--;) {
		if (stack->frames.items[depth].method == method)
			return depth;
		if (count - depth == NEAR_FRAMES && !may_have(stack, method))
			break;
	}
	return count;
}

static struct wait_end end_wait(const struct lock_wait *wait, enum wait_outcome outcome,
                                uint64_t time_ns)
{
	bool is_recorded = outcome == WAIT_ACQUIRED || outcome == WAIT_GAVE_UP;

	if (!wait->is_open)
		return (struct wait_end){.outcome = WAIT_NONE};
	if (outcome == WAIT_END_LOST || (!is_recorded && wait->has_run_on))
		return (struct wait_end){WAIT_END_LOST, wait->start_ns};
	return (struct wait_end){outcome, time_ns > wait->start_ns ? time_ns : wait->start_ns};
}

void callstack_prepare_rare(const struct callstack *stack, const struct mlpd_event *event,
                            struct stack_change *change)
{
	if (event->kind == MLPD_MONITOR && event->monitor.phase == MLPD_MONITOR_CONTENTION) {
		change->action = STACK_BEGIN_WAIT;
		change->wait_end = end_wait(&stack->wait, WAIT_END_LOST, event->time_ns);
	} else if (event->kind == MLPD_MONITOR) {
		bool failed = event->monitor.phase == MLPD_MONITOR_FAILED;

		change->action = STACK_END_WAIT;
		change->wait_end = end_wait(&stack->wait, failed ? WAIT_GAVE_UP : WAIT_ACQUIRED,
		                            event->time_ns);
	} else if (event->kind == MLPD_THREAD_END) {
		change->action = STACK_END_THREAD;
		change->depth = 0;
		change->wait_end = end_wait(&stack->wait, WAIT_THREAD_ENDED, event->time_ns);
	} else if (event->kind == MLPD_SYMBOL) {
		change->action = STACK_MARK_CONTEXT;
		while (change->depth && !stack->frames.items[change->depth - 1].is_context)
			change->depth--;
	}
}

void callstacks_commit_rare(struct callstacks *stacks, struct callstack *stack,
                            const struct mlpd_event *event, const struct stack_change *change)
{
	if (change->action == STACK_BEGIN_WAIT)
		stack->wait = (struct lock_wait){.is_open = true,
		                                 .start_ns = event->time_ns,
		                                 .object = event->monitor.object};
	else if (change->action == STACK_END_WAIT)
		stack->wait.is_open = false;
	else if (change->action == STACK_END_THREAD)
		remove_stack(stacks, stack);
	else
		for (size_t depth = change->depth; depth < stack->frames.count; depth++)
			stack->frames.items[depth].is_context = true;
}

/* A thread's end can be missing, or reach the file before its last buffer does. */
struct wait_end callstack_cut_wait(struct callstack *stack, struct process *process)
{
	if (!stack->wait.is_open)
		return (struct wait_end){.outcome = WAIT_NONE};

	uint64_t last_ns = process->last_ns;
	struct thread thread = threads_at(&process->threads, stack->thread, stack->wait.start_ns);
	struct wait_end end = thread.last_ns <= last_ns
	                              ? end_wait(&stack->wait, WAIT_THREAD_ENDED, thread.last_ns)
	                              : end_wait(&stack->wait, WAIT_STILL_ON, last_ns);
	stack->wait.is_open = false;
	return end;
}

void callstacks_free(struct callstacks *stacks)
{
	vec_each(newest, &stacks->newest) {
		for (struct callstack *stack = *newest, *older; stack; stack = older) {
			older = stack->older;
			stack_free(stacks, stack);
		}
	}
	table_free(&stacks->newest);
	stacks->handed_over = 0;
	stacks->recent = NULL;
}

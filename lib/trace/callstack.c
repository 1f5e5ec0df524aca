#include "trace/callstack.h"

#include <stdlib.h>

#include "base/error.h"

/* A late event is looked for among this many earlier holders of its thread's id. */
#define MAX_OLDER 64

/* A leave that is not among this many frames is looked up before the search goes on. */
#define NEAR_FRAMES 64

/* How many frames can change hands in a process. The first SHALLOW_FRAMES of a stack are free. */
#define MAX_HANDED_OVER (1U << 20)
#define SHALLOW_FRAMES 64

/* The link to the newest of the id's stacks that began by that time, or to where it would go. */
static struct stack **find_link(struct stacks *stacks, uint64_t thread, uint64_t time_ns)
{
	struct stack **link = table_get(&stacks->newest, thread, NULL);

	for (int i = 0; link && i < MAX_OLDER && *link && (*link)->first_ns > time_ns; i++)
		link = &(*link)->older;
	return link;
}

static bool insert(struct stack **link, uint64_t thread, uint64_t first_ns)
{
	struct stack *stack = malloc(sizeof(*stack));

	if (!stack)
		return false;
	*stack = (struct stack){.thread = thread, .first_ns = first_ns, .older = *link};
	*link = stack;
	return true;
}

struct stack *stacks_find(struct stacks *stacks, uint64_t thread, uint64_t time_ns)
{
	struct stack **link = find_link(stacks, thread, time_ns);

	if (!link || (!*link && !insert(link, thread, 0)))
		return NULL;
	if (link == find_link(stacks, thread, UINT64_MAX))
		stacks->recent = *link;
	return *link;
}

bool stacks_start(struct stacks *stacks, uint64_t thread, uint64_t time_ns)
{
	struct stack **link = find_link(stacks, thread, time_ns);

	stacks->recent = NULL;
	if (link && *link && !(*link)->frames.count && !(*link)->wait_node)
		stacks_end(stacks, *link);
	return link && insert(link, thread, time_ns);
}

static void stack_free(struct stack *stack)
{
	free(stack->frames.items);
	map_free(&stack->lowest);
	free(stack);
}

void stacks_end(struct stacks *stacks, struct stack *stack)
{
	struct stack **link = table_find(&stacks->newest, stack->thread);

	while (*link != stack)
		link = &(*link)->older;
	*link = stack->older;
	stacks->recent = NULL;
	stack_free(stack);
}

int stacks_check(const struct stacks *stacks, struct mlpd_error *error)
{
	if (stacks->handed_over <= MAX_HANDED_OVER)
		return 0;
	return error_set(
		error, MLPD_ERROR_LIMIT, 0,
		"threads that are renamed deep in their calls are past the limit of "
		"1,048,576 frames; mlpd-stack's folded and svg formats can show the trace");
}

int stacks_hand_over(struct stacks *stacks, const struct stack *stack, struct mlpd_error *error)
{
	if (stack->frames.count > SHALLOW_FRAMES)
		stacks->handed_over += stack->frames.count - SHALLOW_FRAMES;
	return stacks_check(stacks, error);
}

int stack_grow(struct stack *stack, struct mlpd_error *error)
{
	if (stack->frames.count >= MLPD_MAX_FRAMES)
		return error_set(error, MLPD_ERROR_LIMIT, 0,
		                 "thread 0x%llx is past the limit of 65,536 frames in a stack",
		                 (unsigned long long)stack->thread);

	/* Capacity doubles from 1, so it meets the limit exactly. */
	return vec_reserve(&stack->frames, stack->frames.count + 1) ? 0 : error_memory(error);
}

size_t stack_uncount(struct stack *stack)
{
	size_t depth = stack->frames.count;

	while (depth && !(stack->frames.items[depth - 1].note & FRAME_UNCOUNTED))
		stack->frames.items[--depth].note |= FRAME_UNCOUNTED;
	return depth;
}

/* Whether the index has the method below that depth. */
static bool is_below(const struct stack *stack, uint64_t method, size_t depth)
{
	uint64_t lowest = map_get(&stack->lowest, method);

	return lowest && lowest <= depth && stack->frames.items[lowest - 1].method == method;
}

/* Each frame is indexed once. When memory runs out the answer is true, which only costs time. */
static bool may_have(struct stack *stack, uint64_t method)
{
	struct frame *frames = stack->frames.items;
	size_t depth = stack->frames.count;

	while (depth && !(frames[depth - 1].note & FRAME_INDEXED))
		depth--;
	for (; depth < stack->frames.count; depth++) {
		if (!is_below(stack, frames[depth].method, depth) &&
		    !map_set(&stack->lowest, frames[depth].method, depth + 1))
			return true;
		frames[depth].note |= FRAME_INDEXED;
	}
	return is_below(stack, method, depth);
}

size_t stack_search(struct stack *stack, uint64_t method)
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

void stacks_free(struct stacks *stacks)
{
	vec_each(newest, &stacks->newest) {
		for (struct stack *stack = *newest, *older; stack; stack = older) {
			older = stack->older;
			stack_free(stack);
		}
	}
	table_free(&stacks->newest);
	*stacks = (struct stacks){0};
}

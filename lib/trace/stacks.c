#include "trace/stacks.h"

#include <stdlib.h>

#include "base/error.h"

/* The link to the newest of the id's stacks that began by that time, or to where it would go. */
static struct stack **find_link(struct stacks *stacks, uint64_t thread, uint64_t time_ns)
{
	uint64_t number = map_get(&stacks->by_thread, thread);

	if (!number) {
		number = stacks->newest.count + 1;
		if (!vec_push(&stacks->newest, NULL) ||
		    !map_set(&stacks->by_thread, thread, number))
			return NULL;
	}

	struct stack **link = &stacks->newest.items[number - 1];
	while (*link && (*link)->first_ns > time_ns)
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

void stacks_end(struct stacks *stacks, struct stack *stack)
{
	struct stack **link = &stacks->newest.items[map_get(&stacks->by_thread, stack->thread) - 1];

	while (*link != stack)
		link = &(*link)->older;
	*link = stack->older;
	stacks->recent = NULL;
	free(stack->frames.items);
	free(stack);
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

void stacks_free(struct stacks *stacks)
{
	vec_each(newest, &stacks->newest) {
		for (struct stack *stack = *newest, *older; stack; stack = older) {
			older = stack->older;
			free(stack->frames.items);
			free(stack);
		}
	}
	free(stacks->newest.items);
	map_free(&stacks->by_thread);
	*stacks = (struct stacks){0};
}

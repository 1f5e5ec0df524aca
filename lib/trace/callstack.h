/* The stack of each thread, rebuilt from enter and leave events that need not balance. */
#ifndef TRACE_CALLSTACK_H
#define TRACE_CALLSTACK_H

#include "base/compiler.h"
#include "base/table.h"
#include "mlpd.h"

/* A filter has entered the frame only to give what follows its stack. */
#define FRAME_UNCOUNTED (1U << 31)

/* Set by stack_depth_after_leave. */
#define FRAME_INDEXED (1U << 30)

struct frame {
	uint64_t method;
	uint64_t time_ns; /* of its enter */
	/* For the caller's use, and 0 in a new frame. */
	uint32_t node;
	uint32_t note; /* the flags above, and a number in the bits below */
};

struct stack {
	uint64_t thread;
	uint64_t first_ns; /* an earlier event is of an older holder of the id */
	struct stack *older;
	VEC(struct frame) frames; /* root first */
	struct map lowest;        /* by method, 1 + its least depth when last indexed */
	/* The rest is for the caller's use, and starts as 0. */
	uint64_t last_ns;
	bool shown;           /* its frames are open in the output too */
	bool ran_on;          /* see lock_wait_on_event */
	uint64_t wait_ns;     /* when the thread began to wait for a lock */
	uint64_t wait_object; /* the lock's address at that time */
	uint32_t wait_node;
	uint32_t root_node;
	uint64_t root_first_ns, root_last_ns; /* the times for which root_node holds */
};

/* All zero is empty. */
struct stacks {
	TABLE(struct stack *) newest; /* by thread */
	uint64_t handed_over;         /* frames, as stacks_hand_over counts them */
	struct stack *recent;         /* the last answer, if it was its id's newest */
};

struct stack *stacks_find(struct stacks *stacks, uint64_t thread, uint64_t time_ns);

/*
 * The stack that an event belongs to; NULL when memory runs out. The time matters because the last
 * buffer of a thread can reach the file after the first of the next thread with that id.
 */
static inline struct stack *stacks_at(struct stacks *stacks, uint64_t thread, uint64_t time_ns)
{
	struct stack *recent = stacks->recent;

	return recent && recent->thread == thread && time_ns >= recent->first_ns
	               ? recent
	               : stacks_find(stacks, thread, time_ns);
}

/* A thread starts with an empty stack. False when memory runs out. */
bool stacks_start(struct stacks *stacks, uint64_t thread, uint64_t time_ns);

/* A thread ends: frees its stack. */
void stacks_end(struct stacks *stacks, struct stack *stack);

/*
 * Call before the open frames go on as those of the id's next holder. Each time repeats the whole
 * stack in the result, so this fails past a limit, and from then on stacks_check does.
 */
int stacks_hand_over(struct stacks *stacks, const struct stack *stack, struct mlpd_error *error);
int stacks_check(const struct stacks *stacks, struct mlpd_error *error);

int stack_grow(struct stack *stack, struct mlpd_error *error);

/* Fails past MLPD_MAX_FRAMES. */
static inline int stack_enter(struct stack *stack, uint64_t method, uint64_t time_ns,
                              struct mlpd_error *error)
{
	if (unlikely(stack->frames.count == stack->frames.capacity) && stack_grow(stack, error) < 0)
		return -1;
	stack->frames.items[stack->frames.count++] =
		(struct frame){.method = method, .time_ns = time_ns};
	return 0;
}

/* Sets FRAME_UNCOUNTED in all frames, and returns how many had it: those nearest the root. */
size_t stack_uncount(struct stack *stack);

size_t stack_search(struct stack *stack, uint64_t method);

/* The depth after a leave, which closes the method's nearest frame and all above it, or none. */
static inline size_t stack_depth_after_leave(struct stack *stack, uint64_t method)
{
	size_t depth = stack->frames.count;

	return depth && stack->frames.items[depth - 1].method == method
	               ? depth - 1
	               : stack_search(stack, method);
}

void stacks_free(struct stacks *stacks);

#endif

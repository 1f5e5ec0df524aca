/*
 * The call stack and the lock wait of each thread, rebuilt from events that need not balance.
 *
 * A client takes each event in three steps. callstacks_select finds the event's stack.
 * callstack_prepare tells what the event will do, while the stack is still as it was. Once the
 * client has acted on that, callstacks_commit changes the stack.
 */
#ifndef TRACE_CALLSTACK_H
#define TRACE_CALLSTACK_H

#include "base/compiler.h"
#include "base/table.h"
#include "trace/calltree.h"
#include "trace/process.h"
#include "wire/kinds.h"

#define STILL_WAITING "still waiting"

/* A call that has not returned yet. */
struct call_frame {
	uint64_t method;
	uint64_t time_ns; /* of its enter */
	uint32_t node;    /* of the frame in the client's call tree, or 0 */
	uint32_t path_node
	    : CALLTREE_BITS;     /* of the frame and its callers in a second tree, or 0 */
	uint32_t is_context : 1; /* a filter has entered the frame again, so it is no new call */
	uint32_t is_indexed : 1; /* the frame is in its stack's `lowest` */
};

/* A thread waits for one lock at a time. */
struct lock_wait {
	bool is_open;
	bool has_run_on; /* the thread has called, allocated or thrown since the wait began */
	uint64_t start_ns;
	uint64_t object; /* the lock's address at the start, since the lock may move */
};

enum wait_outcome {
	WAIT_NONE, /* no wait has ended */
	WAIT_ACQUIRED,
	WAIT_GAVE_UP,
	WAIT_END_LOST,     /* the thread ran on, so the end was not recorded; it has no length */
	WAIT_THREAD_ENDED, /* the wait lasts as long as its thread */
	WAIT_STILL_ON      /* the wait lasts to the end of the trace, as in a deadlock */
};

struct wait_end {
	enum wait_outcome outcome;
	uint64_t time_ns; /* never before the wait began */
};

/* A client keeps its own state for a thread in a struct that begins with this one. */
struct callstack {
	uint64_t thread;
	uint64_t first_ns; /* an earlier event belongs to an older thread with the same id */
	uint64_t last_ns;  /* the time of the thread's latest event, which never goes back */
	struct callstack *older;
	VEC(struct call_frame) frames; /* root first */
	struct map lowest;             /* by method, 1 + its least depth when last indexed */
	struct lock_wait wait;
};

/* Set `stack_size`, and `free_stack` if need be. The rest starts as zero. */
struct callstacks {
	size_t stack_size; /* of the client's struct, which starts as zero */
	void (*free_stack)(struct callstack *stack); /* frees what the client's struct points to */
	TABLE(struct callstack *) newest;            /* by thread */
	uint64_t handed_over;     /* frames, as callstacks_hand_over counts them */
	struct callstack *recent; /* the last one found, if it was its id's newest */
};

/* Every stack of a thread that has not ended. The body must not use `break`. */
#define callstacks_each(stack, stacks) \
	vec_each(newest_, &(stacks)->newest) \
		for (struct callstack * (stack) = *newest_; (stack); (stack) = (stack)->older)

enum stack_action {
	STACK_STAY,
	STACK_PUSH,
	STACK_POP,        /* down to `depth`, which a stray leave leaves as it is */
	STACK_BEGIN_WAIT, /* for a lock */
	STACK_END_WAIT,   /* whether or not the wait's start was recorded */
	STACK_END_THREAD,
	STACK_MARK_CONTEXT /* the frames from `depth` on are context, which a filter has entered */
};

struct stack_change {
	enum stack_action action;
	size_t depth;
	uint64_t previous_ns;     /* the stack's `last_ns` before the event */
	struct wait_end wait_end; /* of the wait that was open, if the event ends it */
	uint32_t node;            /* the client may set this for the frame that is pushed */
};

/* ---- Finding stacks ---- */

struct callstack *callstacks_find(struct callstacks *stacks, uint64_t thread, uint64_t time_ns);

/*
 * The stack of a thread at a time; NULL when memory runs out. The time matters because the last
 * buffer of a thread can reach the file after the first buffer of the next thread with that id.
 */
static inline struct callstack *callstacks_at(struct callstacks *stacks, uint64_t thread,
                                              uint64_t time_ns)
{
	struct callstack *recent = stacks->recent;

	if (recent && recent->thread == thread && time_ns >= recent->first_ns)
		return recent;
	return callstacks_find(stacks, thread, time_ns);
}

/* A thread starts with an empty stack. False when memory runs out. */
bool callstacks_start(struct callstacks *stacks, uint64_t thread, uint64_t time_ns);

/* For callstacks_select. */
bool callstacks_select_rare(struct callstacks *stacks, const struct mlpd_event *event,
                            struct callstack **stack);

/* Finds the event's stack, which is NULL if the event changes none. False when memory runs out. */
static inline bool callstacks_select(struct callstacks *stacks, const struct mlpd_event *event,
                                     struct callstack **stack)
{
	if (unlikely(kinds[event->kind].owner != OWNER_THREAD))
		return callstacks_select_rare(stacks, event, stack);
	*stack = callstacks_at(stacks, event->thread, event->time_ns);
	return *stack != NULL;
}

/* ---- Following events ---- */

/* For callstack_prepare and callstacks_commit. */
size_t callstack_search(struct callstack *stack, uint64_t method);
void callstack_prepare_rare(const struct callstack *stack, const struct mlpd_event *event,
                            struct stack_change *change);
int callstack_grow(struct callstack *stack, struct mlpd_error *error);
void callstacks_commit_rare(struct callstacks *stacks, struct callstack *stack,
                            const struct mlpd_event *event, const struct stack_change *change);

/* Moves the stack's `last_ns` on, and tells what else the event will change. */
static ALWAYS_INLINE struct stack_change callstack_prepare(struct callstack *stack,
                                                           const struct mlpd_event *event)
{
	size_t depth = stack->frames.count;
	struct stack_change change = {.depth = depth, .previous_ns = stack->last_ns};

	if (event->time_ns > stack->last_ns && event->kind != MLPD_SYMBOL)
		stack->last_ns = event->time_ns;
	if (event->kind == MLPD_ENTER) {
		change.action = STACK_PUSH;
		stack->wait.has_run_on = true;
	} else if (event->kind == MLPD_LEAVE || event->kind == MLPD_UNWIND) {
		/* A filter makes up leaves, so a leave does not show that the thread runs. */
		bool is_top = depth && stack->frames.items[depth - 1].method == event->call.method;

		change.action = STACK_POP;
		change.depth = is_top ? depth - 1 : callstack_search(stack, event->call.method);
	} else if (event->kind == MLPD_ALLOC || event->kind == MLPD_THROW) {
		stack->wait.has_run_on = true;
	} else {
		callstack_prepare_rare(stack, event, &change);
	}
	return change;
}

/* Fails past MLPD_MAX_FRAMES. After STACK_END_THREAD the stack is freed. */
static ALWAYS_INLINE int callstacks_commit(struct callstacks *stacks, struct callstack *stack,
                                           const struct mlpd_event *event,
                                           const struct stack_change *change,
                                           struct mlpd_error *error)
{
	if (change->action == STACK_PUSH) {
		if (unlikely(stack->frames.count == stack->frames.capacity) &&
		    callstack_grow(stack, error) < 0)
			return -1;
		stack->frames.items[stack->frames.count++] =
			(struct call_frame){.method = event->call.method,
		                            .time_ns = stack->last_ns,
		                            .node = change->node};
	} else if (change->action == STACK_POP) {
		stack->frames.count = change->depth;
	} else if (change->action != STACK_STAY) {
		callstacks_commit_rare(stacks, stack, event, change);
	}
	return 0;
}

/* Whether the very next step ends the call. Most calls end so, and a fast path need not push them.
 */
static inline bool step_is_leaf_call(const struct mlpd_step *enter, const struct mlpd_step *end)
{
	return enter + 1 < end && enter[1].kind != MLPD_ENTER && enter[1].method == enter->method;
}

/* Closes a wait that is open after the process's last event. Call threads_finish first. */
struct wait_end callstack_cut_wait(struct callstack *stack, struct process *process);

/*
 * Call before the open frames go on as those of the next thread with the same id. Each hand-over
 * repeats the whole stack in the result, so this fails past a limit, and callstacks_check then too.
 */
int callstacks_hand_over(struct callstacks *stacks, const struct callstack *stack,
                         struct mlpd_error *error);
int callstacks_check(const struct callstacks *stacks, struct mlpd_error *error);

/* Frees all stacks, and leaves the set ready for another process. */
void callstacks_free(struct callstacks *stacks);

#endif

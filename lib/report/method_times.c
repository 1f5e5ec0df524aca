/* Adds up calls and times by method, with a fast path for runs of calls. */
#include "report/method_times.h"

#include <stdlib.h>

#include "base/error.h"
#include "report/section.h"

struct report_thread {
	struct callstack stack;
	uint32_t lane;      /* the parent node of the thread's methods, or 0 */
	uint32_t wait_site; /* the label of the method that waits for a lock */
};

static struct report_thread *thread_of_stack(struct callstack *stack)
{
	return (struct report_thread *)stack;
}

bool method_times_begin(struct method_times *walk, struct report *report,
                        void (*on_return)(struct report *report, const struct frame *frame),
                        void (*on_wait)(struct report *report, const struct wait *wait))
{
	*walk = (struct method_times){.report = report,
	                              .on_return = on_return,
	                              .on_wait = on_wait,
	                              .by_label = report->names_known &&
	                                          report->process->methods.varies,
	                              .stacks.stack_size = sizeof(struct report_thread)};
	return calltree_init(&walk->tree) && vec_push(&walk->spent, (struct method_totals){0});
}

/* 0 when memory runs out. */
static inline uint32_t child_of(struct method_times *walk, uint32_t parent, enum node_kind kind,
                                uint64_t frame)
{
	uint32_t node = calltree_child(&walk->tree, parent, kind, frame);

	if (unlikely(node >= walk->spent.count) &&
	    (node > walk->spent.count || !vec_push(&walk->spent, (struct method_totals){0})))
		return 0;
	return node;
}

/* 0 when memory runs out. */
static uint32_t open_frame(struct method_times *walk, uint32_t lane, const struct mlpd_event *e)
{
	uint32_t node = walk->by_label
	                        ? child_of(walk, lane, NODE_LABEL,
	                                   report_method(walk->report, e->call.method, e->time_ns))
	                        : child_of(walk, lane, NODE_METHOD, e->call.method);

	walk->spent.items[node].open++;
	walk->mixed_threads |= !e->thread;
	return node;
}

/* 0 when memory runs out. */
static uint32_t find_lane(struct method_times *walk)
{
	if (walk->free_lanes.count)
		return walk->free_lanes.items[--walk->free_lanes.count];
	return child_of(walk, CALLTREE_ROOT, NODE_PROCESS, walk->lane_count++);
}

static inline void count_call(struct method_totals *spent, const struct frame *frame,
                              uint64_t end_ns)
{
	spent->calls += !frame->is_context;
	spent->total_ns += --spent->open ? 0 : end_ns - frame->time_ns;
}

/* Pops the frames one by one, since `on_return` looks at each frame's callers. */
static void close_frames(struct method_times *walk, struct callstack *stack, size_t depth)
{
	for (; stack->frames.count > depth; stack->frames.count--) {
		const struct frame *frame = &stack->frames.items[stack->frames.count - 1];

		if (walk->on_return)
			walk->on_return(walk->report, frame);
		count_call(&walk->spent.items[frame->node], frame, stack->last_ns);
	}
}

static void end_wait(struct method_times *walk, struct callstack *stack, struct wait_end end)
{
	if (end.outcome == WAIT_NONE || end.outcome == WAIT_END_LOST || !walk->report->names_known)
		return;
	walk->on_wait(walk->report, &(struct wait){.thread = stack->thread,
	                                           .start_ns = stack->wait.start_ns,
	                                           .object = stack->wait.object,
	                                           .site = thread_of_stack(stack)->wait_site,
	                                           .end = end});
}

/* False when memory runs out. */
static inline bool follow_change(struct method_times *walk, struct callstack *stack,
                                 const struct mlpd_event *e, struct stack_change *change)
{
	struct report_thread *thread = thread_of_stack(stack);

	/* The time since the thread's last event is the self time of its top frame. */
	if (stack->frames.count)
		walk->spent.items[stack->frames.items[stack->frames.count - 1].node].self_ns +=
			stack->last_ns - change->previous_ns;
	end_wait(walk, stack, change->wait_end);
	switch (change->action) {
	case STACK_PUSH:
		change->node = open_frame(walk, thread->lane, e);
		return change->node != 0;
	case STACK_POP:
		close_frames(walk, stack, change->depth);
		return true;
	case STACK_BEGIN_WAIT:
		if (walk->report->names_known)
			thread->wait_site = report_site(walk->report, e);
		return true;
	case STACK_END_THREAD:
		close_frames(walk, stack, 0);
		walk->stack = NULL;
		return vec_push(&walk->free_lanes, thread->lane);
	default:
		return true;
	}
}

int method_times_step(struct method_times *walk, const struct mlpd_event *e,
                      struct mlpd_error *error)
{
	if (!callstacks_select(&walk->stacks, e, &walk->stack))
		return error_memory(error);
	if (!walk->stack)
		return 0;

	struct callstack *stack = walk->stack;
	struct report_thread *thread = thread_of_stack(stack);
	if (unlikely(!thread->lane))
		thread->lane = find_lane(walk);

	struct stack_change change = callstack_prepare(stack, e);
	if (!thread->lane || !follow_change(walk, stack, e, &change))
		return error_memory(error);
	return callstacks_commit(&walk->stacks, stack, e, &change, error);
}

static ALWAYS_INLINE const struct mlpd_step *run(struct method_times *walk,
                                                 const struct mlpd_step *step,
                                                 const struct mlpd_step *end, uint64_t *time_ns,
                                                 bool tells)
{
	struct callstack *stack = walk->stack;
	const struct calltree tree = walk->tree;
	struct method_totals *spent = walk->spent.items;
	uint64_t now_ns = *time_ns;
	uint32_t lane = thread_of_stack(stack)->lane;
	struct frame *root = stack->frames.items, *top = root + stack->frames.count - 1;
	const struct frame *highest = root + stack->frames.capacity - 1;
	for (; step < end; step++) {
		struct method_totals *running = &spent[top->node];
		uint64_t method = step->method, elapsed_ns = step->elapsed_ns;

		if (step->kind == MLPD_ENTER) {
			uint32_t child = calltree_glance(&tree, lane, NODE_METHOD, method);

			if (unlikely(!child || top == highest))
				break;
			spent[child].open++;
			*++top = (struct frame){
				.method = method, .time_ns = now_ns + elapsed_ns, .node = child};
		} else if (unlikely(top == root || top->method != method)) {
			break;
		} else {
			if (tells) {
				stack->frames.count = (size_t)(top + 1 - root);
				stack->last_ns = now_ns + elapsed_ns;
				walk->on_return(walk->report, top);
			}
			count_call(running, top--, now_ns + elapsed_ns);
		}
		running->self_ns += elapsed_ns;
		now_ns += elapsed_ns;
	}
	stack->frames.count = (size_t)(top + 1 - root);
	stack->last_ns = *time_ns = now_ns;
	return step;
}

const struct mlpd_step *method_times_run(struct method_times *walk, const struct mlpd_step *step,
                                         const struct mlpd_step *end, uint64_t *time_ns)
{
	const struct callstack *stack = walk->stack;

	if (stack != walk->stacks.recent || !stack->frames.count || stack->last_ns != *time_ns ||
	    walk->by_label)
		return step;
	return walk->on_return ? run(walk, step, end, time_ns, true)
	                       : run(walk, step, end, time_ns, false);
}

void method_times_end(struct method_times *walk)
{
	const struct report *report = walk->report;

	callstacks_each(stack, &walk->stacks) {
		walk->stack = stack;
		if (report->names_known)
			end_wait(walk, stack,
			         callstack_cut_wait(stack, &report->process->threads,
			                            report->summary.last_ns));
		close_frames(walk, stack, 0);
	}
}

void method_times_free(struct method_times *walk)
{
	callstacks_free(&walk->stacks);
	free(walk->free_lanes.items);
	calltree_free(&walk->tree);
	free(walk->spent.items);
	*walk = (struct method_times){0};
}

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

bool method_times_begin(struct method_times *times, struct report *report)
{
	*times = (struct method_times){.report = report,
	                               .by_label = report->names_known &&
	                                           report->process->methods.varies,
	                               .stacks.stack_size = sizeof(struct report_thread)};
	vec_each(part, &report->parts)
		times->reports_returns |= part->takes_returns;
	return calltree_init(&times->tree) && vec_push(&times->totals, (struct method_totals){0});
}

/* This function and the next two return a node, or 0 when memory runs out. */
static inline uint32_t child_of(struct method_times *times, uint32_t parent, enum node_kind kind,
                                uint64_t frame)
{
	uint32_t node = calltree_child(&times->tree, parent, kind, frame);
	struct method_totals first = {.frame = frame, .lane = parent};

	if (unlikely(node >= times->totals.count) &&
	    (node > times->totals.count || !vec_push(&times->totals, first)))
		return 0;
	return node;
}

static uint32_t open_frame(struct method_times *times, uint32_t lane, const struct mlpd_event *e)
{
	uint32_t node = times->by_label
	                        ? child_of(times, lane, NODE_LABEL,
	                                   report_method(times->report, e->call.method, e->time_ns))
	                        : child_of(times, lane, NODE_METHOD, e->call.method);

	times->totals.items[node].open++;
	times->mixed_threads |= !e->thread;
	return node;
}

static uint32_t find_lane(struct method_times *times)
{
	if (times->free_lanes.count)
		return times->free_lanes.items[--times->free_lanes.count];
	return child_of(times, CALLTREE_ROOT, NODE_PROCESS, times->lane_count++);
}

static inline void count_call(struct method_totals *totals, const struct call_frame *frame,
                              uint64_t end_ns)
{
	totals->calls += !frame->is_context;
	totals->total_ns += --totals->open ? 0 : end_ns - frame->time_ns;
}

static void report_return(struct report *report, const struct call_frame *frame)
{
	vec_each(part, &report->parts)
		if (part->takes_returns)
			part->section->on_return(part->state, report, frame);
}

/* Pops the frames one by one, since `on_return` looks at each frame's callers. */
static void close_frames(struct method_times *times, struct callstack *stack, size_t depth)
{
	for (; stack->frames.count > depth; stack->frames.count--) {
		const struct call_frame *frame = &stack->frames.items[stack->frames.count - 1];

		if (times->reports_returns)
			report_return(times->report, frame);
		count_call(&times->totals.items[frame->node], frame, stack->last_ns);
	}
}

static void end_wait(struct method_times *times, struct callstack *stack, struct wait_end end)
{
	struct report *report = times->report;

	if (end.outcome == WAIT_NONE || end.outcome == WAIT_END_LOST || !report->names_known)
		return;

	struct wait wait = {.thread = stack->thread,
	                    .start_ns = stack->wait.start_ns,
	                    .object = stack->wait.object,
	                    .site = thread_of_stack(stack)->wait_site,
	                    .end = end};
	vec_each(part, &report->parts)
		if (part->section->on_wait)
			part->section->on_wait(part->state, report, &wait);
}

/* False when memory runs out. */
static inline bool follow_change(struct method_times *times, struct callstack *stack,
                                 const struct mlpd_event *e, struct stack_change *change)
{
	struct report_thread *thread = thread_of_stack(stack);

	/* The time since the thread's last event is the self time of its top frame. */
	if (stack->frames.count)
		times->totals.items[stack->frames.items[stack->frames.count - 1].node].self_ns +=
			stack->last_ns - change->previous_ns;
	end_wait(times, stack, change->wait_end);
	switch (change->action) {
	case STACK_PUSH:
		change->node = open_frame(times, thread->lane, e);
		return change->node != 0;
	case STACK_POP:
		close_frames(times, stack, change->depth);
		return true;
	case STACK_BEGIN_WAIT:
		if (times->report->names_known)
			thread->wait_site = report_site(times->report, e);
		return true;
	case STACK_END_THREAD:
		close_frames(times, stack, 0);
		times->stack = NULL;
		return vec_push(&times->free_lanes, thread->lane);
	default:
		return true;
	}
}

int method_times_step(struct method_times *times, const struct mlpd_event *e,
                      struct mlpd_error *error)
{
	if (!callstacks_select(&times->stacks, e, &times->stack))
		return error_memory(error);
	if (!times->stack)
		return 0;

	struct callstack *stack = times->stack;
	struct report_thread *thread = thread_of_stack(stack);
	if (unlikely(!thread->lane))
		thread->lane = find_lane(times);

	struct stack_change change = callstack_prepare(stack, e);
	if (!thread->lane || !follow_change(times, stack, e, &change))
		return error_memory(error);
	return callstacks_commit(&times->stacks, stack, e, &change, error);
}

/* Fibonacci hashing. It needs no seed, since a collision costs only a look into the tree. */
static inline uint32_t *cache_slot(struct method_times *times, uint64_t method)
{
	return &times->node_cache[method * 0x9e3779b97f4a7c15U >> (64 - NODE_CACHE_BITS)];
}

static ALWAYS_INLINE const struct mlpd_step *run_steps(struct method_times *times,
                                                       const struct mlpd_step *step,
                                                       const struct mlpd_step *end,
                                                       uint64_t *time_ns, bool reports_returns)
{
	struct callstack *stack = times->stack;
	uint64_t now_ns = *time_ns;
	uint32_t lane = thread_of_stack(stack)->lane;
	struct call_frame *root = stack->frames.items, *top = root + stack->frames.count - 1;
	const struct call_frame *highest = root + stack->frames.capacity - 1;
	struct method_totals *totals = times->totals.items, *running = &totals[top->node];

	while (step < end) {
		uint64_t method = step->method, elapsed_ns = step->elapsed_ns;

		if (step->kind != MLPD_ENTER) {
			if (unlikely(top == root || top->method != method))
				break;
			running->self_ns += elapsed_ns;
			now_ns += elapsed_ns;
			if (reports_returns) {
				stack->frames.count = (size_t)(top + 1 - root);
				stack->last_ns = now_ns;
				report_return(times->report, top);
			}
			count_call(running, top--, now_ns);
			running = &totals[top->node];
			step++;
			continue;
		}

		uint32_t *node = cache_slot(times, method);
		struct method_totals *callee = &totals[*node];
		if (unlikely(callee->frame != method || callee->lane != lane)) {
			/* Refill the slot, and take the same step again. */
			*node = calltree_glance(&times->tree, lane, NODE_METHOD, method);
			if (!*node)
				break;
		} else if (!reports_returns && step_is_leaf_call(step, end) && !callee->open) {
			running->self_ns += elapsed_ns;
			callee->calls++;
			callee->self_ns += step[1].elapsed_ns;
			callee->total_ns += step[1].elapsed_ns;
			now_ns += elapsed_ns + step[1].elapsed_ns;
			step += 2;
		} else if (unlikely(top == highest)) {
			break;
		} else {
			running->self_ns += elapsed_ns;
			now_ns += elapsed_ns;
			*++top = (struct call_frame){
				.method = method, .time_ns = now_ns, .node = *node};
			running = callee;
			running->open++;
			step++;
		}
	}
	stack->frames.count = (size_t)(top + 1 - root);
	stack->last_ns = *time_ns = now_ns;
	return step;
}

const struct mlpd_step *method_times_run(struct method_times *times, const struct mlpd_step *step,
                                         const struct mlpd_step *end, uint64_t *time_ns)
{
	const struct callstack *stack = times->stack;

	if (stack != times->stacks.recent || !stack->frames.count || stack->last_ns != *time_ns ||
	    times->by_label)
		return step;
	return times->reports_returns ? run_steps(times, step, end, time_ns, true)
	                              : run_steps(times, step, end, time_ns, false);
}

void method_times_end(struct method_times *times)
{
	const struct report *report = times->report;

	callstacks_each(stack, &times->stacks) {
		times->stack = stack;
		if (report->names_known)
			end_wait(times, stack, callstack_cut_wait(stack, report->process));
		close_frames(times, stack, 0);
	}
}

void method_times_free(struct method_times *times)
{
	callstacks_free(&times->stacks);
	free(times->free_lanes.items);
	calltree_free(&times->tree);
	free(times->totals.items);
	*times = (struct method_times){0};
}
